/* The sums of -O python, which its findings use too. */
#pragma once

#include "reports/model/model.h"

struct python_sum {
    char *name;       /* of [imports] and the rows below it; else NULL */
    struct site site; /* of a function, that of its first line */
    uint32_t parent;  /* 1 + its index; or 0 */
    double seconds[PYTHON_STATES];
    double total;
    double weight; /* the total, less the time for which other threads were blocked */
};

typedef ARRAY(struct python_sum) python_sums;

enum python_key { BY_PYTHON_FUNCTION, BY_PYTHON_LINE };

/* Parents come first. By function, imports are one sum with packages below it, and their modules
 * below those. */
python_sums python_sums_of(const struct model *model, enum python_key key, bool main_thread_only);
void python_sums_free(python_sums *sums);

#define FINDING_MODULES_NAME "[finding and loading]"
