/* The parts of a run, matched by name between runs: functions, call paths and regions. */
#pragma once

#include "reports/compare/comparison.h"
#include "reports/compare/statistics.h"

enum part_kind { PART_FUNCTION, PART_PATH, PART_REGION, PART_KINDS };

struct part {
    const char *name;
    const char *group;
    uint32_t parent; /* 1 + its index; 0 for none */
    bool is_listed;  /* false for one that is only on another's path */
    bool is_startup;
    struct measurement sides[2];
    double totals[2]; /* sums, with all below it */
    double in_run;
    struct change change;
};

struct parts {
    ARRAY(struct part) list;
    struct word_table keys;
};

struct matching {
    struct parts of[PART_KINDS];
    struct word_table words;
    size_t runs[2];
    struct measurement wall[2];
    double queued[2]; /* sums */
    double base_factor;
    struct change whole;
};

/* `base_factor` scales the base's times to what the other side's should be. */
struct matching matching_of(const struct side *base, const struct side *now, double base_factor);
void matching_free(struct matching *matching);

json_t *change_json(const struct change *change);
/* The largest change first; by its size, or for `losses_first` by its sign too. */
json_t *parts_json(const struct matching *matching, enum part_kind kind, bool losses_first);

/* In their own files. */
json_t *regressions_json(const struct matching *matching, double threshold);
json_t *trend_json(const struct comparison *comparison);
json_t *scaling_json(const struct comparison *comparison);
double side_cores(const struct side *side);
