/* Each measure by group, function, line, path and rank. types.d.ts describes it as `Profile`. */
#pragma once

#include "reports/model/model.h"
#include "reports/render/json_writer.h"

/* Writes the member `profiles`, and those of page_names.h. The model must keep a breakdown. */
void write_page_profiles(struct json_writer *writer, const struct model *model);
