/* Gives the records of a rank's timeline their meaning, and hands that to its tracks.
 * docs/format.md lists them. Kinds that this release does not know are skipped. */
#pragma once

#include "reports/timeline/tracks.h"

/* `profile` is that of replay->rank, or empty if its file cannot be read. Returns false if the
 * timeline has less than the profile says was written. */
bool replay_rank(struct replay *replay, const struct profile *profile);
