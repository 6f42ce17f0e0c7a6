/* One rank on its way into a model. */
#pragma once

#include "reports/model/contexts.h"

/* A thread's CPU time, whatever the filters leave out. */
struct thread_use {
    double all;
    double useful; /* outside OpenMP's runtime */
    bool is_in_team;
};

struct adding {
    struct model *model;
    const struct profile *profile;
    struct program *program;
    event_factors factors;
    int measured_event; /* or -1 for time */
    uint32_t *modules;  /* the catalog's index for each of the profile's module numbers */
    uint32_t *meanings; /* the model's for each of its node numbers; 0 until it is needed */
    uint32_t *regions;  /* the model's for each of its region numbers */
    struct thread_use *uses;

    double waiting_for_core;
    double main_events[MAX_COUNTERS];
};

/* Whether the thread that calls and region times name so is selected. */
bool adding_selects_thread(const struct adding *adding, uint32_t thread);
/* Adds a counter's count to the events that it is a term of. */
void adding_count_events(const struct adding *adding, double *sums, unsigned counter, double count);

void adding_count_calls(struct adding *adding, uint32_t function, uint32_t thread, double calls);

/* In region_times.c, after the cells. */
void regions_add_times(struct adding *adding);
void regions_end_rank(struct region_tree *tree, const rank_list *ranks);

/* In digests.c, while the tables still have the rank's times. */
void digests_add_rank(struct adding *adding);
