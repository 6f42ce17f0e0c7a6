/* Which changes fail a comparison. docs/comparing.md has the rules. */
#pragma once

#include "reports/compare/matching.h"

struct regression {
    const char *kind; /* "run", "function" or "region" */
    const char *name; /* NULL for the whole run */
    char *text;
    struct change change;
};

typedef ARRAY(struct regression) regression_list;

/* Those of the quantity with this name, which the matching must have. `threshold` is a fraction. */
regression_list regressions_of(const struct matching *matching, const char *quantity_name,
                               double threshold);
void regressions_free(regression_list *regressions);
