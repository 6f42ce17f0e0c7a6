/* What a comparison needs of one run, and no more: its facts, its totals, and lists of its parts.
 * A summary is made once, from a model or from a saved report, and owns its texts. What a run did
 * not measure is absent from it, and never zero. */
#pragma once

#include "base/words.h"
#include "reports/model/efficiency.h"
#include "reports/model/measures.h"

/* The keys of the lists that every comparison has. */
#define FUNCTIONS_KEY "functions"
#define PATHS_KEY "paths"
#define REGIONS_KEY "regions"
#define TOTALS_KEY "totals"

/* Something that is measured. */
struct quantity {
    const char *name;  /* tells it from the others, also across runs */
    const char *label; /* for people */
    enum measure_unit unit;
    bool is_exact; /* a count that identical runs repeat to the last digit, as of calls or bytes */
};

extern const struct quantity wall_time, cpu_time;

/* Whether identical runs give the same amount of something that is counted, and not sampled. */
bool repeats_exactly(const char *name, enum measure_unit unit);

/* One quantity of the whole run. */
struct run_total {
    struct quantity quantity;
    double amount;
    bool is_scalar;       /* so `amount` is the largest rank's; else it is the mean over ranks */
    double chance_weight; /* what one event adds to a count that varies by chance; or 0 */
    double sample_weight; /* what one sample adds to the amount of a part; or 0 */
};

enum part_state {
    PART_MEASURED,
    PART_ON_PATH,      /* only there as another's parent */
    PART_NOT_MEASURED, /* it ran, but has no amount: a throttled region */
};

/* A function, a call path, a region or a row of a view. Amounts are means over ranks. */
struct run_part {
    /* With its parent, what matches it between runs. In a view's table, a JSON object. */
    const char *name;
    const char *label; /* for people, where the name will not do; or NULL */
    const char *group; /* or NULL */
    /* These two count only where a run has several parts of one name, since code moves. */
    const char *place; /* its file or module; or NULL */
    uint32_t line;     /* or 0 */
    /* Which lines get samples is chance, so those match by their distance from `first_line`. */
    bool is_sampled_line;
    uint32_t first_line; /* of its function; or 0 */
    uint32_t parent;     /* 1 + its index, which is smaller; 0 for none */
    enum part_state state;
    bool is_startup;
    double amount;
    double inclusive; /* of a call path: with its callees */
};

/* What a list of parts is. Two runs' lists are compared if key and quantity agree. */
struct list_subject {
    const char *key;
    struct quantity quantity;
    const char *view;  /* that it is a table of; NULL for functions, paths and regions */
    const char *title; /* of a view's table, like the next two; each may be NULL */
    const char *caption;
    const char *label_heading;
    bool is_tree;
    bool has_core_waits; /* its parts' times include their waits for a core */
};

struct part_list {
    struct list_subject subject;
    double whole;         /* that its parts are shares of */
    double sample_weight; /* what one sample adds to an amount; 0 if they are not sampled */
    ARRAY(struct run_part) parts;
};

/* Something about how the run was made, which may differ between runs. */
struct run_fact {
    const char *key;
    const char *text; /* NULL if it is unknown */
};

struct run_summary {
    ARRAY(struct run_fact) facts;
    bool is_whole;        /* every rank is there, and ended well */
    bool has_older_lists; /* of views, whose rows an older release told apart by fewer keys */
    double ranks;
    double cores; /* busy threads, summed over ranks */
    double waiting_for_core;
    struct efficiency efficiency;
    double window_excess; /* the share by which its window is longer than the one asked for */
    ARRAY(struct run_total) totals; /* the wall time is the first */
    ARRAY(struct part_list *) lists;
    struct word_table words;
};

/* It starts as a whole run on one core. Time for which recording was off is not in `wall`. */
struct run_summary *run_summary_new(double wall, double seconds_per_sample);
void run_summary_free(struct run_summary *summary);

/* These copy the texts. */
void run_summary_add_total(struct run_summary *summary, struct run_total total);
struct part_list *run_summary_add_list(struct run_summary *summary, struct list_subject subject);
void run_summary_remove_list(struct run_summary *summary, struct part_list *list);
/* Returns 1 + its index. */
uint32_t run_summary_add_part(struct run_summary *summary, struct part_list *list,
                              struct run_part part);
/* From an object with the keys of the JSON report's `run`. Facts are only ever shown, so a value of
 * any shape becomes text. */
void run_summary_add_facts(struct run_summary *summary, const json_t *run);

/* Each gives NULL for what the run does not have. Names match in any letter case. */
const struct run_total *run_summary_total(const struct run_summary *summary, const char *name);
struct part_list *run_summary_list(const struct run_summary *summary, const char *key,
                                   const char *quantity_name);
const char *run_summary_fact(const struct run_summary *summary, const char *key);

/* Nameless code moves with every build, so all of a module's gets one name. The caller frees it. */
char *stable_function_name(const char *name);
