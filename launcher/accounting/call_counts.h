/* Copies the exact counts of -g from shared memory into a profile. */
#pragma once

#include "launcher/accounting/tree_copy.h"
#include "shm/calls.h"

/* `calls` is NULL without -g. The profile must have its modules. */
void call_counts_copy(const struct shm_calls *calls, uint32_t main_id, struct tree_copy *copy);
