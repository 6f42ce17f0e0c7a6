/* When the samples were taken. The samplers only add to the weights in the shared tree; the
 * recorder reads those at each epoch's edge and keeps how much each has grown. When the run
 * outgrows MAX_EPOCHS, neighbouring epochs merge, so the log's size and cost level off. */
#pragma once

#include "format/profile.h"
#include "launcher/watch/watch.h"

struct growth {
    uint32_t entry; /* a cell of the shared tree */
    float amount;
};

/* Sorted by entry. */
typedef ARRAY(struct growth) growth_list;

struct logged_epoch {
    growth_list growths;
    uint64_t resident_bytes; /* of the largest process, the most at any reading */
    int64_t period_ns;       /* of the samples */
};

/* Times are on CLOCK_MONOTONIC. */
struct epoch_log {
    int64_t date_offset_ns; /* gives a date when it is added to one of them */
    int64_t first_edge_ns;
    int64_t length_ns;
    int64_t read_ns;         /* the latest reading */
    ARRAY(uint64_t) weights; /* then, by entry */
    uint32_t count;          /* 0 before the start; the last is still open */
    struct logged_epoch epochs[MAX_EPOCHS];
};

void epoch_log_start(struct epoch_log *log, int64_t start_ns, int64_t start_date_ns);
/* Call it at each edge and before a snapshot. After a late call, the growth since the last one is
 * divided evenly over the time between. */
void epoch_log_read(struct epoch_log *log, const struct watch *watch, int64_t now_ns);
/* Adds growth that happened between the latest reading and `now_ns`. epoch_log_read() does this
 * with what it finds. */
void epoch_log_add(struct epoch_log *log, const growth_list *growths, uint64_t resident_bytes,
                   int64_t now_ns);

/* For an amount that is learnt after its time, of an entry beyond those of the shared tree. It is
 * divided evenly over that time, and may be negative. Returns what rounding has left out, which a
 * caller of many small amounts adds to the next. */
double epoch_log_add_late(struct epoch_log *log, uint32_t entry, double amount, int64_t from_ns,
                          int64_t to_ns);
double epoch_log_growth(const struct epoch_log *log, uint32_t epoch, uint32_t entry);

static inline int64_t epoch_log_edge(const struct epoch_log *log, uint32_t epoch)
{
    return log->first_edge_ns + epoch * log->length_ns;
}

/* How much of the time from `from_ns` to `to_ns` lies in the epoch. */
int64_t epoch_log_overlap(const struct epoch_log *log, uint32_t epoch, int64_t from_ns,
                          int64_t to_ns);
void epoch_log_free(struct epoch_log *log);
