/* The supervisor's end of the recorder. No function here waits for it without limit. */
#pragma once

#include "base/job.h"
#include "launcher/cli/options.h"
#include "launcher/job/protocol.h"

struct recorder {
    pid_t pid; /* -1 if there is none, or no more */
    int socket;
    unsigned rank;
    bool has_died;
    char *complaint; /* its own or its loader's; or NULL */
    struct answer answer;
};

/* Returns when the program may start. The answer is then ANSWER_READY, unless there was a warning.
 * Ends prun if the recorder refuses the run. `argv` is prun's own. */
struct recorder recorder_start(const struct options *options, const struct job *job,
                               const char *program, char **argv);
/* For --list-events. */
_Noreturn void recorder_become(const struct job *job, char **argv);

void recorder_tell(const struct recorder *recorder, struct order order);
/* Warns if it has died. It stays unreaped, so that the samplers' signals go to no stranger. */
void recorder_check(struct recorder *recorder);
/* Waits for the last save and the report. The answer is then ANSWER_WRITTEN if there was one. */
void recorder_finish(struct recorder *recorder, const struct child *child, int64_t patience_ns);
