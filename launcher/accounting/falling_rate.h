/* Lowers the rate of sampling as the run grows, unless -F or -t has fixed it. */
#pragma once

#include "launcher/accounting/run.h"

/* Call in each round. Threads follow at their next retiming. */
void rate_follow_run(struct run *run, int64_t now_ns);

/* Over the time that has been recorded, in Hz. */
double rate_mean(const struct run *run);
