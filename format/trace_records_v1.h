/* Version 1 of a timeline's records, which every release must read. They have no lengths. */
#pragma once

#include "format/encoding.h"

/* Appends a block's records to `out` in today's form. Stops at the first that makes no sense, and
 * then returns false. */
bool trace_v1_upgrade(const struct bytes *block, struct bytes *out);
