/* How numbers look in JSON, for the renderer and for the nested cells of a table. */
#pragma once

#include <jansson.h>

#include "base/rank_set.h"
#include "reports/model/spread.h"

json_t *whole_number_json(double number);
/* Ranks that never added to it count as zero. */
json_t *spread_json(struct spread partial, const rank_list *ranks);
/* For one that has every rank counted in. */
json_t *whole_spread_json(const struct spread *spread, double mean);
json_t *ranks_json(const rank_set *ranks);
