/* Turns a process into the recorder. */
#pragma once

#include "base/job.h"

/* For a new child. Hydra and many scripts end a job by SIGKILL to a process group, so it leaves
 * the job's session. It keeps none of the job's descriptors but stderr. */
void recorder_detach(int socket);

/* Says on stderr why it failed. `argv` is prun's own. */
_Noreturn void recorder_exec(const struct job *job, const char *program, char **argv);
