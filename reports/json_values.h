/* The pieces that the parts of the JSON report share. */
#pragma once

#include "reports/model.h"

json_t *whole_number_json(double number);
json_t *spread_json(struct spread partial, const rank_list *ranks);
json_t *ranks_json(const rank_set *ranks);

/* Adds the data of the views other than the profile to `report`. */
void add_views_json(json_t *report, const struct model *model);
/* The derived metrics of one set of counts, by name. */
json_t *derived_json(const struct overview *overview, const double *events, double cpu_seconds);
