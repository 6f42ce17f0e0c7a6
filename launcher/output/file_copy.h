/* Copies a file into the experiment, once for all ranks: the one that creates the part file does
 * the work, and the others find it or the result. */
#pragma once

#include "launcher/output/experiment.h"

struct file_copy {
    char *path;
    char *part;
    int to; /* -1 if this rank has nothing to do */
};

/* Takes `path` over. The copy lets nobody read it who could not read `from`, which may be -1. */
struct file_copy file_copy_begin(const struct experiment *experiment, char *path, int from);
bool file_copy_contents(const struct file_copy *copy, int from);
/* Closes the part file, and returns whether all went into it. */
bool file_copy_close(const struct file_copy *copy);
void file_copy_end(struct file_copy *copy, bool is_good);
