/* The amounts that -g gpu adds to a profile. They are the recorder's own, and not in the shared
 * tree, since each is learnt long after its time. */
#pragma once

#include "base/map.h"
#include "launcher/accounting/epoch_log.h"
#include "shm/device_queue.h"

enum { MOST_DEVICE_CELLS = 1 << 18 };

/* One kind of work from one stack on one stream, or the idle time of one stack of a thread. */
struct device_cell {
    uint32_t node; /* in the shared tree; 0 if the stack is not known */
    uint32_t region;
    uint32_t place; /* a stream's index, or for idle time the thread's id */
    uint32_t frame; /* the work's address in module 0; 0 for idle time */
    int64_t ns;
    uint64_t calls;
    uint64_t bytes;
    double unlogged_ns;
};

struct device_cells {
    struct epoch_log *log;
    uint32_t busy_entry; /* the log's for the rank's busy time. Those of the cells follow it */
    ARRAY(struct device_cell) list;
    struct map site_numbers;
    struct map numbers;
};

/* The one with the first four fields of `like`. Without room, work loses its stack and its name,
 * and idle time gets NULL. The pointer lasts until the next call. */
struct device_cell *device_cells_find(struct device_cells *cells, struct device_cell like);
/* `ns` may be negative. It belongs to the time between the last two arguments. */
void device_cell_add_time(struct device_cells *cells, struct device_cell *cell, int64_t ns,
                          int64_t from_ns, int64_t to_ns);

static inline uint32_t device_cell_entry(const struct device_cells *cells,
                                         const struct device_cell *cell)
{
    return cells->busy_entry + 1 + (uint32_t)(cell - cells->list.items);
}
