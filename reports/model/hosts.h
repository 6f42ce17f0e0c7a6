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

/* The ranks that share a limit on their memory: that of their host, or of a control group on it. */
struct memory_pool {
    const char *host;
    size_t ranks;
    double peak_bytes;  /* the sum of their peaks, which need not have come at once */
    double limit_bytes; /* 0 if it was not recorded */
    bool is_cgroup;
};

/* The one that came closest to its limit. */
struct memory_pool fullest_memory_pool(const struct model *model);

typedef ARRAY(struct host) host_list;

/* The one with most work first. The caller frees the list. */
host_list hosts_of(const struct model *model);
