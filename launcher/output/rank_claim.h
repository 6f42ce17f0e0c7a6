/* Gives the rank its place in a folder: a file of its own, or a seat among its host's ranks. */
#pragma once

#include "launcher/output/experiment.h"

enum claim { CLAIMED, TAKEN, FAILED };

/* The caller frees it. */
char *experiment_path_of(const struct experiment *experiment, const char *name);

/* NULL if the job is too small to gather, or its ranks cannot meet. */
struct host_board *rank_claim_meet_host(const struct experiment *experiment);

/* In the folder that another rank of the host has claimed, and without a look at the disk. */
bool rank_claim_by_joining(struct experiment *experiment, struct host_board *board,
                           const struct bytes *file);

/* In a folder of this launch. It also claims that for the host, if this rank is to. */
enum claim rank_claim(struct experiment *experiment, const char *name, const char *folder,
                      const struct bytes *file);
