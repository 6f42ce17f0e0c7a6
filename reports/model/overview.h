/* The facts of a run, merged over its ranks. */
#pragma once

#include "base/rank_set.h"
#include "base/words.h"
#include "format/profile.h"
#include "reports/model/measures.h"
#include "reports/model/selection.h"

/* Something that holds for some ranks: how they ended, a warning, why their file is unusable. */
struct rank_note {
    char *text;
    rank_set ranks;
    json_t *details; /* may be NULL */
};

typedef ARRAY(struct rank_note) rank_notes;

struct overview_event {
    char *name;
    char *reason; /* why some or all ranks did not count it; or NULL */
    size_t counting_ranks;
    double total;
    double least_running_share;
    double most_throttled_share;
    double magnitude; /* the sum of its terms, each counted as positive */
    double unsampled; /* the part of that which no sample stood for */
};

/* An event is the sum of counters, each times its factor. Ranks on unlike hosts may differ. */
typedef double event_factors[MAX_COUNTERS][MAX_COUNTERS];

struct overview {
    json_t *first; /* the facts of the first rank */
    struct word_table hosts;
    rank_list ranks;       /* that were read */
    size_t ranks_expected; /* 0 if the launcher did not say */
    rank_set missing;
    rank_notes damaged;
    rank_notes endings;
    rank_notes warnings;
    rank_notes injections;
    rank_notes affinities;
    size_t ranks_ended;
    double start;
    double end;
    double longest_epoch_ns;   /* 0 if no rank has epochs */
    struct time_window window; /* the edges really used, which are those of epochs */
    measure_list measures;
    struct spread wall;
    struct spread paused;
    unsigned call_groups; /* a bit for each that any rank counted */
    bool watches_devices;
    struct {
        size_t ranks; /* that have one */
        double bytes;
        double clock_error; /* the greatest of any host against true time */
        bool has_unknown_clock;
        bool is_thinned; /* or stopped */
    } timeline;
    ARRAY(struct overview_event) events;
};

/* The facts of the counter that a term of an event names, and its number; or NULL. */
const json_t *event_term_counter(const json_t *facts, const json_t *term, size_t *number);
/* Fills in factors[counter][event] for the rank with these facts. */
void overview_event_factors(const struct overview *overview, const json_t *facts,
                            event_factors factors);
/* These three make it if need be. Past MAX_COUNTERS events, a new one is NULL. */
struct overview_event *overview_event_named(struct overview *overview, const char *name);
struct rank_note *rank_notes_find(rank_notes *notes, const char *text);
struct rank_note *rank_notes_add(rank_notes *notes, const char *text, unsigned rank);
/* The index of the event, in any letter case; -1 if there is none, or for NULL. */
int overview_find_event(const struct overview *overview, const char *name);
bool overview_has_group(const struct overview *overview, enum call_group group);
bool event_is_scaled(const struct overview_event *event);
/* The share of its count that samples stood for, before they were scaled. */
double event_sampled_share(const struct overview_event *event);
bool overview_is_complete(const struct overview *overview);
void overview_free(struct overview *overview);

#define LARGEST_FACT 1e30

/* A file's facts are input like any other: these give "" and 0 for what is absent or misshapen. */
const char *fact_text(const json_t *facts, const char *key);
double fact_number(const json_t *facts, const char *key);
