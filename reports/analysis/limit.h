/* What limits a run most, in a word and in a sentence. */
#pragma once

#include "reports/model/model.h"

/* How reports name each enum activity. */
extern const struct activity_name {
    const char *key;
    const char *label;
    bool is_always_shown;
} activity_names[ACTIVITIES];

struct limit {
    const char *kind; /* an activity's key, "load_balance", "communication" or "openmp" */
    char *text;       /* the caller frees it */
};

/* Both are NULL for a run without any time. */
struct limit limit_of(const struct model *model);

/* The share that the activity has of the main threads' wall time. */
double activity_share(const struct model *model, enum activity activity);
/* The function that computes most, over all threads; or NO_FUNCTION. */
uint32_t top_function_by_cpu(const struct model *model);
