#pragma once

#include "reports/model/model.h"

/* Works out what depends on all ranks at once. No rank or model can be merged into it afterwards.
 */
void model_finish(struct model *model);
