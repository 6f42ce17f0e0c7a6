/* Which part of an experiment a model holds, and what it measures. All zeros is the whole, in
 * seconds. */
#pragma once

#include "base/rank_set.h"
#include "base/words.h"

struct selection {
    rank_set ranks;
    rank_set threads; /* numbered as in -O threads */
    word_list groups;
    word_list regions;   /* inside any of these */
    word_list functions; /* with any of these on the stack */
    const char *event;
    bool keeps_leaves;
    bool by_line; /* a function has a context for each of its lines */
};

/* Whether it leaves out some of a rank's time. */
bool selection_filters_time(const struct selection *selection);
/* Says what is left; empty for the whole. The caller frees it. */
char *selection_text(const struct selection *selection);

/* Whether a pattern, in any letter case, gives the name in full, as tables show it, or without its
 * namespaces. */
bool name_matches(const word_list *patterns, const char *name);
