/* Which function of a stack its time is charged to in the tables. */
#pragma once

#include "reports/model/catalog.h"

/* `path` holds indexes into `functions`, outermost first. Returns a position in it. */
size_t rollup_position(const struct function *functions, const uint32_t *path, size_t depth);
