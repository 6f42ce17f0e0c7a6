/* Finds the processes that have started on this host. The kernel hands out ids in rising order and
 * tells the last one, so a quiet host costs one read. */
#pragma once

#include "base/support.h"

struct new_process {
    pid_t pid;
    pid_t parent;
};

typedef ARRAY(struct new_process) new_process_list;

struct pid_cursor {
    pid_t settled; /* those up to here need no other look */
    pid_t last;
};

/* For the processes that start from now on. */
struct pid_cursor pid_cursor_now(void);

/* The oldest come first. Each may be given twice: a process has its id before it can be seen. */
new_process_list new_processes(struct pid_cursor *cursor);
