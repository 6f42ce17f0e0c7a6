/* Writes a model out, or merges a written one into another. One walk over the model does both, so
 * each field is named once, with the way in which it merges. */
#pragma once

#include "reports/model/model.h"

struct bytes model_write(struct model *model);
/* The written ranks must all be above the model's. False for bytes that are no written model,
 * which leave the model fit only to be freed. */
bool model_absorb(struct model *model, const struct bytes *written);
