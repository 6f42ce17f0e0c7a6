/* The options on a command line that cannot apply to what it asks for. */
#pragma once

#include "reports/cli/request.h"

/* What depends on the runs themselves. */
struct run_traits {
    bool has_regions;
    bool prints_list;                    /* as csv_prints_list() says */
    const struct comparison *comparison; /* if runs are compared */
};

/* A warning for each. */
word_list unheeded_options(const struct request *request, struct run_traits runs);
