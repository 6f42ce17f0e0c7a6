/* Looks after the waits of all the rank's threads: who gets a switch log, and whose look is due. It
 * keeps the cost bounded, however many threads there are and however fast they come and go. */
#pragma once

#include "launcher/watch/waits.h"

struct watch;
struct watched_thread;

struct lookout {
    int bells_fd; /* an epoll descriptor */
    int signals_fd;
    struct site_finder finder;
    unsigned most_logs;
    uint32_t main_id; /* the thread that seems to be the main one so far */
    unsigned slowdown;
    size_t reviewed_threads; /* how many had started when that was set */
    int64_t due_ns;          /* of the next look by the clock */
    int64_t frenzy_ns;       /* when a thread was last in one that lasts, or 0 */
    /* Grows with the time, and each thread that is taken up at its very start uses some. */
    int64_t start_credit_ns;
    int64_t credited_until_ns;
};

void lookout_start(struct watch *watch);

/* Returns early when a look is due. Returns the signal that ended the sleep, or -1. */
int lookout_sleep_until(struct watch *watch, int64_t deadline_ns);

/* Takes the looks that are due. From LOOK_IN_ROUND on, it also visits the other threads. */
void lookout_look(struct watch *watch, enum look_reason reason);

/* Call before the thread loses its slot. */
void lookout_release(struct watch *watch, struct watched_thread *thread);
