/* The recorder's end of the supervisor. A thread of its own listens, so that the job's stderr is
 * let go also when a disk holds up the other threads. */
#pragma once

#include "launcher/job/protocol.h"

/* Call first: takes over the job's stderr. All signals are blocked from the start. */
void supervisor_connect(void);
void supervisor_answer(enum answer_kind kind, const char *text);
/* From now on each order wakes the main thread, as a sampler does. */
void supervisor_listen(int64_t patience_ns);

struct supervisor_news {
    struct child child; /* its pid is 0 until it has started */
    bool wants_save;    /* since the last call */
    bool is_gone;
};

struct supervisor_news supervisor_news(void);
