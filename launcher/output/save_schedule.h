/* When a rank saves, and how. It only computes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum save_kind {
    SAVE_FIRST,    /* the empty one, which claims the folder */
    SAVE_PERIODIC, /* survives the node's death */
    SAVE_AT_ONCE,  /* the job may be about to be killed */
    /* The supervisor hears of these before any module is copied. */
    SAVE_LAST,
    SAVE_LAST_AT_ONCE,
};

/* From one save to the next, so that a sudden end loses at most the last third of the run, or two
 * seconds, and never five minutes. `luck`, from 0 to 1, keeps ranks from saving all at once. */
int64_t save_interval_ns(int64_t elapsed_ns, unsigned ranks, double luck);

/* The next in the series of such saves from `start_ns`, which all who share the luck agree on. */
int64_t common_save_ns(int64_t start_ns, int64_t now_ns, unsigned ranks, double luck);
