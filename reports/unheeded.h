/* The options on a command line that cannot apply to what it asks for. */
#pragma once

#include "reports/request.h"

/* A warning for each. `saved_report` names a run to compare that is JSON, or is NULL. */
word_list unheeded_options(const struct request *request, const char *saved_report);
