/* The ranks' summaries, by rank and by host. */
#pragma once

#include "reports/model/model.h"

/* "" for a rank that the model does not have. */
const char *host_of_rank(const struct model *model, unsigned rank);

/* Times are means over its ranks. */
struct host {
    const char *name;
    size_t ranks;
    double wall;
    double work;
    double mpi;
};

typedef ARRAY(struct host) host_list;

/* The one with most work first. The caller frees the list. */
host_list hosts_of(const struct model *model);
