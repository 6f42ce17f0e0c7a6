/* Which part of an experiment a model holds, and what it measures. All zeros is the whole, in
 * seconds. */
#pragma once

#include "base/error.h"
#include "base/rank_set.h"
#include "reports/model/catalog.h"

/* In seconds since the first rank's start. */
struct time_window {
    bool is_set;
    double from;
    double to; /* may be INFINITY */
};

struct selection {
    rank_set ranks;
    rank_set threads;       /* numbered as in -O threads */
    word_list thread_names; /* and those with such a name, process or program */
    word_list groups;
    word_list regions;   /* inside any of these */
    word_list functions; /* with any of these on the stack */
    struct time_window window;
    const char *metric; /* the name of a measure to hold in time's place; or NULL */
    bool keeps_leaves;  /* amounts are charged to the innermost function, not rolled up */
    bool by_line;       /* a function has a context for each of its lines */
};

/* Reads FROM-TO, where either may be left out. The error does not name the option. */
struct error *time_window_parse(const char *text, struct time_window *window);

bool selection_filters_threads(const struct selection *selection);
/* Whether it leaves out threads, groups, regions or functions. */
bool selection_filters_stacks(const struct selection *selection);
/* Whether it leaves out some of a rank's time, by those or by a window. */
bool selection_filters_time(const struct selection *selection);
/* Says what is left; empty for the whole. The caller frees it. */
char *selection_text(const struct selection *selection);

/* Whether a pattern, in any letter case, gives the name in full, as tables show it, or without its
 * namespaces. */
bool name_matches(const word_list *patterns, const char *name);
/* The same for its name or any of its aliases. */
bool function_matches(const word_list *patterns, const struct function *function);
