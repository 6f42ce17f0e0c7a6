/* Starts the program, and ends prun the way that the program ended. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

struct child {
    pid_t pid;
    int gate;
    bool ended;
    int status; /* as from wait() */
    struct rusage usage;
};

/* Call first: keeps prun's own files off descriptors 0 to 2, and its children waitable. */
void child_save_inheritance(void);

/* From here on all signals are blocked in prun, which takes them with sigtimedwait. */
struct child child_start(const char *path, char **arguments, char **environment);
/* The child waits for this, so that no signal reaches the program before there is a witness. */
void child_release(const struct child *child);
/* For a rank that is not profiled. */
_Noreturn void child_become(const char *path, char **arguments);

/* Leaves it unreaped, so that the kernel keeps its accounts. */
void child_note_end(struct child *child);
/* With the children that it waited for; 0 until it has ended. */
int64_t child_cpu_ns(const struct child *child);
_Noreturn void child_exit_alike(const struct child *child);
