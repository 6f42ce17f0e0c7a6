/* Decides which parts of different runs are the same one. A name is enough wherever it can be, so
 * that code may move between builds. Where a run has several parts of one name, their places tell
 * them apart, and then their lines. If every run has as many lines of a name and place, those match
 * in their order, since an edit shifts them all. */
#pragma once

#include "reports/compare/run_summary.h"

/* A key for each part of each list, one list after the other. The first `base_runs` of the lists
 * are the base's. The key is the name's hash_text() where that is enough. The caller frees the
 * result. */
uint64_t *part_keys(const struct part_list *const *lists, size_t runs, size_t base_runs);
