/* Narrows ranks' profiles to a stretch of time. A window's edges are those of the longest epochs of
 * any rank, and so of every rank's epochs. */
#pragma once

#include "reports/model/overview.h"

/* In nanoseconds since 1970. An open end is 0 or UINT64_MAX. */
struct window_dates {
    uint64_t from_ns;
    uint64_t to_ns;
};

/* Moves the window to the nearest edges, for the whole run that the overview is of. */
struct error *window_find_edges(const struct overview *whole, struct time_window *window,
                                struct window_dates *dates);

/* The profile's epochs must have been decoded. Its cells, its threads' lives and the facts that
 * follow from those are narrowed. Its calls and its regions' exact times have no time axis. */
struct error *window_narrow(const struct window_dates *dates, struct profile *profile);
