/* The facts of a run as the JSON report has them, for the renderers and for comparisons. */
#pragma once

#include "reports/model/model.h"

enum { JSON_SCHEMA_VERSION = 1 };

/* An object with `schema`, `run`, `quality` and `events`. */
json_t *run_facts_json(const struct model *model);
