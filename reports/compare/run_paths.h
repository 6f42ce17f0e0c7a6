/* Finds the runs that a word of the command line names. */
#pragma once

#include "base/words.h"

struct run_path {
    char *path;
    bool
        is_saved_report; /* else an experiment, or something whose loading will say what is wrong */
};

typedef ARRAY(struct run_path) run_paths;

/* `word` names an experiment, a JSON report, a folder of those, or several with commas between.
 * Gives at least one. */
run_paths run_paths_of(const char *word);
void run_paths_free(run_paths *paths);
