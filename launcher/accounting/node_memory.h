/* How much memory a job can have on this node. */
#pragma once

#include <stdint.h>

struct node_memory {
    uint64_t bytes;
    char *cgroup; /* whose limit that is; NULL if it is all that the machine has */
};

/* The machine's memory, or the least limit of the control groups above this process. */
const struct node_memory *node_memory(void);

/* The same from the text of /proc/PID/cgroup, and the folder in which the groups are mounted. The
 * caller frees `cgroup`. */
struct node_memory node_memory_within(uint64_t machine_bytes, const char *membership,
                                      const char *mounts);
