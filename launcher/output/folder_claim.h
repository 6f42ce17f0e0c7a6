/* Finds the folder that all ranks of this launch share, and that no other run has. Hosts never
 * talk: each tries the same names in the same order. In a large job, one rank does that for all on
 * its host. */
#pragma once

#include "launcher/output/experiment.h"

/* Saves `file` there as the rank's first. False, with errno, if no folder can be had. */
bool folder_claim(struct experiment *experiment, const struct bytes *file);
