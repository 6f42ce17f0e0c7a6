/* Reads the stack of a blocked thread from outside, since a signal would interrupt its call. */
#pragma once

#include "launcher/watch/remote.h"
#include "launcher/watch/wait_ledger.h"

enum { KEPT_REMOTES = 8 };

/* What is known of the processes that waited last. All zeros is an empty one. */
struct site_finder {
    struct {
        uint32_t image;
        struct remote *remote;
    } recent[KEPT_REMOTES]; /* the latest first */
    unsigned refusals;      /* in a row */
};

struct blocked_thread {
    const struct shm_thread *slot;
    struct remote *outside;       /* its process's, if that has no sampler */
    const struct switch_log *log; /* just read; or closed */
};

/* Its node is 0 if the thread runs, moves meanwhile, or may not be looked into. */
struct wait_site wait_site_find(struct site_finder *finder, struct shm *shm,
                                const struct blocked_thread *thread);

/* Whether it runs or waits for a core, as far as prun may see. */
bool thread_is_runnable(pid_t tid);
