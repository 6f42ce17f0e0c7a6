/* One rank on its way into a model. */
#pragma once

#include "reports/model/contexts.h"

/* A thread's CPU time, whatever the filters leave out. */
struct thread_use {
    double all;
    double useful; /* outside OpenMP's runtime */
    bool is_in_team;
};

struct rank_merge {
    struct model *model;
    const struct profile *profile;
    struct program *program;
    event_factors factors;
    int measured_event; /* or -1 for time */
    uint32_t *modules;  /* the catalog's index for each of the profile's module numbers */
    uint32_t *resolved; /* the model's for each of its node numbers; 0 until it is needed */
    uint32_t *regions;  /* the model's for each of its region numbers */
    struct thread_use *uses;

    double waiting_for_core;
    double main_events[MAX_COUNTERS];
};

/* Whether the thread that calls and region times name so is selected. */
bool rank_merge_selects_thread(const struct rank_merge *merge, uint32_t thread);
/* Adds a counter's count to the events that it is a term of. */
void rank_merge_count_events(const struct rank_merge *merge, double *sums, unsigned counter,
                             double count);

void rank_merge_count_calls(struct rank_merge *merge, uint32_t function, uint32_t thread,
                            double calls);

/* In region_times.c, after the cells. */
void regions_add_times(struct rank_merge *merge);
void regions_end_rank(struct region_tree *tree, const rank_list *ranks);

/* In summaries.c, while the tables still have the rank's times. */
void rank_summaries_add_rank(struct rank_merge *merge);
