/* What a reader must be told about a model's numbers, as sentences without a capital or a stop. */
#pragma once

#include "reports/model/model.h"

void model_add_notes(const struct model *model, word_list *notes);
