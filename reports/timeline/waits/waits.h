/* Finds the wait states of a run. It reads all ranks' timelines side by side, in the order of time,
 * so its memory does not grow with their length. */
#pragma once

#include "reports/model/model.h"

enum { MOST_RANKS_FOR_WAITS = 1024 };

/* Why they cannot be had, worded like an error; or NULL. Timelines that take long to read are only
 * read for one who asks. */
const char *why_no_wait_states(const struct model *model, bool is_asked_for);

/* Of the model's first ranks, and within its window. They are found once, and kept with it. */
const struct wait_states *wait_states_of(const struct model *model);
