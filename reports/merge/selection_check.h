#pragma once

#include "base/error.h"
#include "reports/model/model.h"

/* For a loaded model: says which part of its selection names nothing that the run has. */
struct error *selection_check(const struct model *model);
