/* Starts the program, and ends prun the way that the program ended. */
#pragma once

#include "launcher/job/protocol.h"

/* Call first: keeps prun's own files off descriptors 0 to 2, and its children waitable. */
void child_save_inheritance(void);

/* From here on all signals are blocked in prun, which takes them with sigtimedwait. The recorder
 * may look into the child. */
pid_t child_start(const char *path, char **arguments, char **environment, pid_t recorder,
                  int *gate);
/* The child waits for this, so that no signal reaches the program before there is a witness. */
void child_release(int gate);
/* For a rank that is not profiled. */
_Noreturn void child_become(const char *path, char **arguments);

/* Leaves it unreaped, so that the kernel keeps its accounts. */
void child_note_end(struct child *child);
_Noreturn void child_exit_alike(const struct child *child);
