/* Makes the samples add up to what the kernel says was used. Small gaps, such as the part of a
 * period that is dropped with each new one, are spread over a thread's samples. Large ones are not
 * guessed at: they get a row that names them. */
#pragma once

#include "format/profile.h"
#include "launcher/accounting/run.h"

struct balance {
    uint64_t lost_samples;
    uint64_t skipped_samples;
    double counts[MAX_COUNTERS];
    double running_shares[MAX_COUNTERS];   /* below 1 if hardware counters had to be shared */
    double sampled_shares[MAX_COUNTERS];   /* of the count, before samples were scaled to it */
    double throttled_shares[MAX_COUNTERS]; /* of the running time, at most */
};

/* Takes cells that index watch.threads, then the pool. Fills in the profile's threads. */
struct balance balance_profile(const struct run *run, const struct watched_thread *main,
                               struct profile *profile);

/* Moves the time off the CPU of all threads but the main one to a metric of its own, since it is no
 * part of the rank's wall time. Call it last. */
void balance_set_waiting_apart(struct profile *profile);
