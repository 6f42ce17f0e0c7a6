/* Where a process's first thread is while it is off the CPU. A signal would interrupt its system
 * call, so the launcher reads its stack from outside. The kernel's own accounts say how long it
 * was off; the polls only say where. */
#pragma once

#include "base/proc.h"
#include "launcher/watch/remote.h"

struct waits {
    int64_t polled_ns; /* 0 before the first poll */
    int64_t cpu_ns;
    int64_t idle_ns;   /* all but CPU time, when the kernel was last asked */
    int64_t queued_ns; /* runnable, without a core */
    int64_t queued_at_start_ns;
    int64_t stolen_ns;   /* neither running, queued nor blocked: the hypervisor had the core */
    int64_t off_ns;      /* all that is neither running nor queued */
    int64_t placed_ns;   /* the part of that which is on a stack */
    int64_t doubtful_ns; /* the part of stolen_ns that may be a wait for a core, still going on */
    long long voluntary_switches;
    int64_t active_ns; /* when it last blocked anew */
    bool is_blocked;
    bool is_gone;
    unsigned refusals;
    uint32_t node;
    uint32_t region;
    bool began_paused; /* the node is MARKER_PAUSED */
    long long peak_memory_bytes;
    char affinity[AFFINITY_TEXT_SIZE];
};

void waits_start(struct waits *waits, const struct shm_thread *thread);

/* A `thorough` poll also brings the peak memory and the affinity up to date. */
void waits_poll(struct waits *waits, struct shm *shm, struct shm_thread *thread,
                struct remote *remote, bool thorough);

/* How soon the next poll is worth its cost. */
int64_t waits_interval(const struct waits *waits, int64_t shortest_ns);
