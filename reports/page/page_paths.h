/* One measure's call tree, cut down to what a browser takes. */
#pragma once

#include "reports/page/page_names.h"
#include "reports/page/page_series.h"

/* The largest paths, in about `room` numbers. The rest are in a [small paths] under their callers.
 * types.d.ts describes a row as `PathRow`. */
json_t *page_paths(const struct page_measure *measure, struct page_names *names, size_t room);
