/* The rank's place in the experiment's folder, and its saves to there. */
#pragma once

#include "base/job.h"
#include "launcher/output/host_board.h"
#include "launcher/output/save_schedule.h"

struct experiment {
    struct job *job;
    const char *asked; /* by -o, or NULL */
    char *usual;       /* PROGRAM+ID */
    char *home;        /* where prun was started */
    char *name;        /* as the user would type it; NULL until a folder is claimed */
    char *folder;      /* absolute */
    char *signpost;    /* ours to remove at the end, or NULL */
    struct host_board *_Atomic board; /* NULL while the rank writes a file of its own */
    char *host_file;
    /* While the folder is sought. */
    bool has_sought_host;
    struct host_board *unsettled; /* whose folder this rank is to claim */
    const char *used_name;        /* of a folder that this rank has been in before, or NULL */
};

struct experiment experiment_plan(struct job *job, const char *asked, const char *program);

/* Saves this rank's profile. The first success claims the folder. Warns of the first failure. */
bool experiment_write(struct experiment *experiment, const struct bytes *rank_file,
                      enum save_kind kind);
void experiment_write_due(struct experiment *experiment);

/* Whether this rank should see to that file of the experiment: no other of its host does. */
bool experiment_is_to_store(const struct experiment *experiment, const char *path);

void experiment_leave(const struct experiment *experiment);
