/* The tree of annotated regions, merged over threads and ranks. */
#pragma once

#include "reports/model/catalog.h"
#include "reports/model/efficiency.h"
#include "reports/model/spread.h"

/* The row for time outside all regions. */
#define OUTSIDE_REGIONS_NAME "main"

/* Node 0 is the root. */
struct region {
    uint32_t parent;
    uint32_t function; /* its row in tables, under a name such as [R]solve */
    const char *name;  /* as the program gave it */
    int64_t id;
    enum region_kind kind;
    enum region_api api;
    bool is_selected;
    bool is_throttled;
    bool is_on_main_thread;
    bool events_are_sampled;
    double calls; /* of all threads, like the next two */
    double samples;
    double events[MAX_COUNTERS];
    /* The main thread's wall time; on a rank whose main thread never entered it, the longest of the
     * others'. */
    struct spread self;
    struct spread total;
    struct spread threads_self; /* summed over threads */
    struct spread threads_total;
    struct spread calls_on_ranks;
    struct efficiency_sums efficiency; /* with the regions inside it; the root's is the run's */
};

struct region_tree {
    ARRAY(struct region) nodes;
    struct map numbers;
    /* Exact times and calls are of the whole run, and only in seconds and events. For a window or
     * another measure, the amounts are those of the samples, and there are no calls. */
    bool are_sampled;
};

struct model;

/* Gives the root the row for time outside all regions. */
void regions_name_root(struct model *model);
/* For each of the profile's region numbers, the model's. The caller frees the result. */
uint32_t *regions_of_profile(struct model *model, const struct profile *profile,
                             const uint32_t *modules);
/* The node that is like `wanted` in parent, function and kind, which is made if need be. */
uint32_t region_child(struct model *model, const struct region *wanted);

/* Whether something was recorded of it or inside it. */
static inline bool region_is_listed(const struct region *region)
{
    return region->calls > 0 || region->threads_total.sum != 0 || region->samples > 0;
}

bool regions_exist(const struct model *model);
/* Whether their table comes before the sampled one. */
bool regions_come_first(const struct model *model);

void region_tree_free(struct region_tree *tree);
