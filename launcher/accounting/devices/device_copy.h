/* Copies the books of a rank's devices into its profile. A rank whose devices did no work gets
 * nothing. */
#pragma once

#include "launcher/accounting/devices/device_ledger.h"
#include "launcher/accounting/run.h"
#include "launcher/accounting/tree_copy.h"

/* The profile's node for each of the ledger's cells, or NULL. The caller frees them. */
uint32_t *device_nodes_copy(const struct run *run, struct tree_copy *copy);
/* Once the host's cells are final, and the profile has its facts. */
void device_cells_copy(const struct run *run, const uint32_t *nodes, int64_t paused_ns,
                       struct profile *profile);
/* Once it has its epochs. */
void device_epochs_copy(const struct run *run, struct profile *profile);
/* Before the facts take the warnings. */
void devices_warn(const struct run *run);
