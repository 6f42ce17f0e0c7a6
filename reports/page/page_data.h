#pragma once

#include "reports/model/model.h"

/* The JSON report, and beside it what only the page shows. types.d.ts describes it. */
json_t *page_data(struct model *model);

/* In page_timeline.c: cut down to what a screen can show. */
json_t *page_timeline(struct model *model);
