/* What is said of all sides together: their trend, and their scaling. */
#pragma once

#include "reports/compare/matching.h"

typedef ARRAY(struct side) side_list;

/* One side against the first. */
struct point {
    const struct side *side;
    struct change whole;
    double efficiency; /* in scaling */
};

typedef ARRAY(struct point) point_list;

struct function_series {
    const char *name;
    double *amounts; /* one for each point */
};

struct trend {
    point_list points;
    ARRAY(struct function_series) functions; /* the largest first */
};

/* Every run must have the quantity. */
struct trend trend_of(const side_list *sides, const char *quantity_name);
void trend_free(struct trend *trend);

enum scaling_kind { SCALING_NONE, SCALING_STRONG, SCALING_WEAK };

/* Its changes are losses: wall time beyond what ideal scaling from the first side would give. */
struct scaling {
    point_list points;
    struct matching last; /* the last side against the ideal */
    double loss;
    double startup_loss;
    double early_end_loss; /* what no function has, since some ranks ended before the last */
};

/* The sides are in rising order of their cores. */
struct scaling scaling_of(const side_list *sides, enum scaling_kind kind);
void scaling_free(struct scaling *scaling);

static inline double side_cores(const struct side *side)
{
    return side->runs.items[0]->cores;
}
