/* Copies of the user's Python files that have been sampled, so that an edit after the run does not
 * change the lines that reports show. Runs on the worker's thread. */
#pragma once

#include "base/map.h"
#include "format/profile.h"
#include "launcher/output/experiment.h"

struct source_copies {
    size_t frames_seen;
    size_t bytes;
    struct map tried; /* by the path's hash */
};

void source_copies_store(struct source_copies *copies, const struct profile *profile,
                         const struct experiment *experiment);
