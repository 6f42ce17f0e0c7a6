/* The formats of a comparison. */
#pragma once

#include "reports/analysis/view.h"
#include "reports/compare/comparison.h"

typedef void comparison_writer(FILE *out, const struct comparison *comparison,
                               const struct report_settings *settings);

comparison_writer write_text_comparison, write_json_comparison, write_csv_comparison;

/* The key of the rows that are a view's CSV; or NULL. */
const char *comparison_key(const struct view *view);
