/* What a report must say about its names: which are missing, where they could come from, and which
 * of the user's group rules named nothing. */
#pragma once

#include "reports/model/catalog.h"

/* Adds sentences to `notes`. `shares` has, for each of the catalog's functions, the share of the
 * run's time that was spent in it or under it. */
void name_notes_add(word_list *notes, const struct catalog *catalog, const double *shares);
