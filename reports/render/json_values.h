/* Only until comparisons read the typed lists. */
#pragma once

#include "reports/analysis/json_values.h"
#include "reports/analysis/run_facts.h"

json_t *report_json(struct model *model, bool has_whole_tree);
