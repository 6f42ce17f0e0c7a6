/* The timeline, cut down to what a screen can show. types.d.ts describes it. */
#pragma once

#include "reports/model/model.h"

json_t *page_timeline(struct model *model);
