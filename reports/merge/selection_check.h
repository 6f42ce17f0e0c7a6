#pragma once

#include "base/error.h"
#include "reports/model/model.h"

/* For a loaded model: NULL, or an allocated message that says which filter names nothing. */
struct error *selection_check(const struct model *model);
