/* How a comparison puts amounts, changes and parts into words. The caller frees each `char *`. */
#pragma once

#include "reports/compare/matching.h"

bool is_wall_time(const struct quantity *quantity);

char *amount_text(const struct quantity *quantity, double amount);
/* Such as "1.250 s" or "4,096 bytes". */
char *amount_with_unit(const struct quantity *quantity, double amount);
/* What follows the quantity's label, such as ", in seconds"; may be empty. */
const char *unit_words(const struct quantity *quantity);
/* Such as "+2.5%"; "new" for what the base lacks. */
char *percent_text(const struct change *change);
/* "noise" or "same"; else "slower" or "faster" for seconds, and "more" or "less". */
const char *change_verdict(const struct change *change, const struct quantity *quantity);

/* For each of a list's parts, a short label that no other part with an amount has. */
word_list part_labels(const struct list_change *list);
/* The labels of the last few parts on the way to this one. */
char *path_label(const struct list_change *list, const word_list *labels,
                 const struct part_change *part);

/* Says which runs measured something that was therefore not compared. */
const char *unmatched_runs_text(const struct matching *matching, const struct unmatched *unmatched);
