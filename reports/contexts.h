/* Builds the model's call tree from a rank's tree of addresses. */
#pragma once

#include "reports/model.h"

/* For each of the profile's nodes, by number, the context at which its samples count. */
uint32_t *contexts_of_profile(struct model *model, const struct profile *profile);

uint32_t context_charged_function(struct model *model, uint32_t context);
