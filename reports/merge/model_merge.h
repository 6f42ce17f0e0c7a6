/* Merges two models in memory, as model_fields.c describes. */
#pragma once

#include "reports/model/model.h"

/* `later` has only ranks above all of `model`'s. Neither may be finished yet, and they must have
 * the same selection and groups. */
void model_merge(struct model *model, const struct model *later);
