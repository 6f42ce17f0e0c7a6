/* Time during which recording is off. The samplers count it under a marker, so that the books
 * balance; it is taken out afterwards. */
#pragma once

#include "launcher/accounting/balance.h"

/* Before the program starts. */
void pauses_prepare(struct run *run);

/* Opens or closes the window of --window. Returns when to call again, or INT64_MAX. */
int64_t pauses_follow_window(struct run *run, int64_t now_ns);

/* Leaves the main thread's rows adding up to its recorded time. Returns the time that was off. */
int64_t pauses_remove(const struct run *run, const struct watched_thread *main,
                      struct profile *profile, struct balance *balance);
