/* Copies what the rank has sent to each partner into its profile. */
#pragma once

#include "format/profile.h"
#include "launcher/job/segment.h"

/* The profile must have its facts. */
void peer_counts_copy(const struct segment *segment, struct profile *profile);
