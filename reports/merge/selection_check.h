#pragma once

#include "reports/model/model.h"

/* For a loaded model: NULL, or an allocated message that says which filter names nothing. */
char *selection_check(const struct model *model);
