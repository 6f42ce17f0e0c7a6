/* Cuts a run where its profile changes.
 *
 * In a stretch of the run, the range of epochs that differs most from the rest is cut out, and the
 * pieces are treated in turn. A function counts only if its change stands out from how much it
 * varies anyway, on both sides. So neither sampling noise nor a time step that is longer than an
 * epoch makes a cut. */
#pragma once

#include "reports/analysis/time_axis/epoch_profile.h"

typedef ARRAY(struct epoch_range) phase_list;

/* In order and without gaps; at least one. The caller frees the list. */
phase_list phases_cut(const struct epoch_profile *profile);
/* The same, with neighbours joined that have much in common: the stages of the program, through
 * each of which its profile may drift. */
phase_list stages_cut(const struct epoch_profile *profile);

/* A phase is 3% of the run or more, so the letters suffice. */
static inline char phase_letter(size_t phase)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    return letters[phase % strlen(letters)];
}
