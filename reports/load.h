/* Reads an experiment's folder into the model. */
#pragma once

#include "reports/model.h"

/* Unusable ranks are noted and passed over. Returns NULL, or an allocated message if there is
 * nothing to report. */
char *model_load(struct model *model);
