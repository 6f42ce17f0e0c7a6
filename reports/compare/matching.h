/* Matches the totals and the parts of two sides by name, and gives each its change. */
#pragma once

#include "reports/compare/statistics.h"

/* Repeated runs of one thing; at least one. */
struct side {
    char *label;
    ARRAY(struct run_summary *) runs;
};

void side_free(struct side *side);

struct total_change {
    const struct run_total *first; /* the first run's, for what it is */
    struct change change;
};

struct part_change {
    const char *name;
    const char *group; /* or NULL */
    const char *label; /* the latest run's, like the next two; or NULL */
    const char *place;
    uint32_t line;
    uint32_t parent;       /* 1 + its index; 0 for none */
    enum part_state state; /* not measured if that holds for any run */
    bool is_startup;
    bool shares_name;    /* with another part, so that it was matched by its place or line too */
    double inclusive[2]; /* means over each side's runs */
    struct change change;
};

struct list_change {
    const struct list_subject *subject;
    double larger_whole;             /* of the two sides' means */
    ARRAY(struct part_change) parts; /* in the order that the runs brought them */
};

/* Something that cannot be compared, since not all runs measured it. */
struct unmatched {
    const struct quantity *quantity;
    const struct list_subject *list; /* NULL for a total */
    size_t runs[2];                  /* that have it */
};

/* It points into the sides' summaries. */
struct matching {
    size_t runs[2];
    double base_factor;
    ARRAY(struct total_change) totals; /* the wall time is the first */
    ARRAY(struct list_change) lists;
    ARRAY(struct unmatched) unmatched;
};

/* `base_factor` scales the base's amounts to what the other side's should be. */
struct matching matching_of(const struct side *base, const struct side *now, double base_factor);
void matching_free(struct matching *matching);

/* Both give NULL for what was not compared. */
const struct total_change *matching_total(const struct matching *matching, const char *name);
const struct list_change *matching_list(const struct matching *matching, const char *key,
                                        const char *quantity_name);

enum part_order { LARGEST_CHANGE_FIRST, LARGEST_LOSS_FIRST };
typedef ARRAY(const struct part_change *) part_changes;
/* The parts that both sides measured. `list` may be NULL. The caller frees the items. */
part_changes list_change_sorted(const struct list_change *list, enum part_order order);
