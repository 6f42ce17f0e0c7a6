/* Adds a rank's messages to the model's table of peers. */
#pragma once

#include "reports/model/model.h"

/* For the last of the overview's ranks. */
void rank_peers_add(struct model *model, unsigned rank, const struct profile *profile);
