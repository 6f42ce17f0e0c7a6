/* The pieces that the parts of the JSON report share. */
#pragma once

#include "reports/analysis/json_values.h"
#include "reports/model/derived.h"
#include "reports/model/model.h"

enum { JSON_SCHEMA_VERSION = 1 };

/* Adds the data of the views other than the profile to `report`. */
void add_views_json(json_t *report, const struct model *model);
/* The derived metrics of one set of counts, by name. */
json_t *derived_json(const derived_metrics *metrics, const struct function *function,
                     const double *events, double cpu_seconds);
json_t *event_counts_json(const struct overview *overview, const double *counts);
/* To a microsecond, for what a summary holds. */
json_t *rounded_json(double seconds);

/* Adds the regions, findings, call tree and lines. */
void add_trees_json(json_t *report, const struct model *model, bool has_whole_tree);
json_t *per_rank_json(const struct model *model);

/* All but `per_rank`, which a comparison and a page do without. */
json_t *report_json(const struct model *model, bool has_whole_tree);
void print_json(FILE *out, const json_t *value);
