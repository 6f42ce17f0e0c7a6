/* The CPU time of processes that nothing could sample, and the warnings that name them. */
#pragma once

#include "launcher/job/protocol.h"
#include "launcher/watch/watch.h"

enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_PERMISSION,
    OBSTACLE_NO_PERF,
    OBSTACLE_FOREIGN,
    OBSTACLE_INNER_PRUN,
    OBSTACLE_CONTAINER_RUNTIME,
};

struct unsampled_program {
    char *name;
    enum obstacle obstacle;
    int64_t cpu_ns;
};

struct unsampled {
    ARRAY(struct unsampled_program) programs;
    int64_t children_cpu_ns; /* of those, the part that was not in the job's first process */
};

void unsampled_add(struct unsampled *unsampled, const char *name, enum obstacle obstacle,
                   int64_t cpu_ns, bool is_first_process);

/* Of what is large enough to matter. */
void unsampled_warn(const struct unsampled *unsampled, const struct watch *watch,
                    const struct child *child);
