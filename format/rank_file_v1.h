/* Decodes version 1 of a rank's file, which every release must read. */
#pragma once

#include "format/profile.h"

/* False if it is malformed. The indexes and depths in `profile` are still to be checked. */
bool rank_file_v1_decode(const struct bytes *payload, struct profile *profile);
