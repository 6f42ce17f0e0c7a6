/* The formats of a comparison. */
#pragma once

#include "reports/compare/comparison_tables.h"
#include "reports/render/json_writer.h"

typedef struct error *comparison_writer(FILE *out, const struct comparison *comparison,
                                        const struct report_settings *settings);

comparison_writer write_text_comparison, write_json_comparison, write_csv_comparison;

/* The members of the JSON, without the lists whose keys are in `left_out`, which ends with NULL. */
void write_comparison_members(struct json_writer *writer, const struct comparison *comparison,
                              const struct report_settings *settings, const char *const *left_out);
