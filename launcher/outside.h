/* Samples programs that the sampler cannot get into, static ones above all, through perf's ring
 * buffer. Each sample carries a copy of the top of the stack; deeper frames are cut. */
#pragma once

#include "launcher/watch.h"

struct outside {
    struct watch *watch;
    ARRAY(struct outside_process) processes;
    uint8_t looks[SHM_MAX_EXECS]; /* at each announced exec */
};

struct outside_process {
    pid_t pid;
    uint32_t image;
    ino_t program_inode;
    struct remote *remote;
};

void outside_attach(struct outside *outside, pid_t pid);
/* Finds new static programs and their threads, and empties the rings. */
void outside_round(struct outside *outside);
