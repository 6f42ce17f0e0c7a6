/* How the places of wait states are named, for people and for programs. */
#pragma once

#include "reports/analysis/labels.h"

/* With the functions of all its places that wait or cause waiting. */
struct labels wait_labels_new(const struct wait_states *states);
/* Such as "solve", or "MPI_Wait in halo (grid.c:40)". The caller frees it. */
char *wait_place_label(struct labels *labels, const struct wait_place *place);

/* The identity columns `name`, `caller`, `file` and `line`. */
void add_wait_place_columns(struct table *table);
void put_wait_place(struct table *table, const struct wait_states *states,
                    const struct wait_place *place);
/* The same keys, for a nested cell. */
json_t *wait_place_json(const struct wait_states *states, const struct wait_place *place);
