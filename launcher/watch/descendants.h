/* Every process of the rank, however it was started. One that has no sampler is sampled from
 * outside; where that cannot be done either, its CPU time and the reason are noted. */
#pragma once

#include "launcher/job/new_processes.h"
#include "launcher/watch/unsampled.h"

struct descendants {
    struct watch *watch;
    struct unsampled *unsampled;
    struct pid_cursor cursor;
    pid_t first;
    ARRAY(struct descendant) known;
    int64_t outside_ns;       /* when one was last sampled from outside */
    int64_t longest_round_ns; /* what the processes without a sampler can bear */
};

/* Call before the program starts. */
struct descendants descendants_prepare(struct watch *watch, struct unsampled *unsampled);
void descendants_add_first(struct descendants *descendants, pid_t pid);

/* Finds new processes, and empties the rings of those that are sampled from outside. */
void descendants_round(struct descendants *descendants);
