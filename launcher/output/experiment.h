/* Finds the folder that all ranks of this launch share, and that no other run has. The ranks never
 * talk: each tries the same names in the same order. */
#pragma once

#include "base/job.h"
#include "format/encoding.h"

struct experiment {
    struct job *job;
    const char *asked; /* by -o, or NULL */
    char *usual;       /* PROGRAM+ID */
    char *home;        /* where prun was started */
    char *name;        /* as the user would type it; NULL until a folder is claimed */
    char *folder;      /* absolute */
    char *signpost;    /* ours to remove at the end, or NULL */
};

struct experiment experiment_plan(struct job *job, const char *asked, const char *program);

/* Writes this rank's file. The first success claims the folder. Warns of the first failure. */
bool experiment_write(struct experiment *experiment, const struct bytes *rank_file, bool durably);

void experiment_leave(const struct experiment *experiment);
