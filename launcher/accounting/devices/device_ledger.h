/* -g gpu: takes the events from the shared queue, and keeps the books of the rank's devices. Its
 * memory is bounded, however long the run. */
#pragma once

#include "launcher/accounting/devices/device_list.h"
#include "launcher/accounting/devices/idle_time.h"
#include "launcher/accounting/devices/launches.h"

struct device_ledger {
    struct watch *watch;
    struct device_list list;
    struct launches launches;
    struct device_cells cells;
    struct busy_time busy; /* of any device */
    double unlogged_busy_ns;
    struct idle_time idle;
    struct map kernel_frames; /* by a name's offset */
    bool has_started;
    unsigned attached; /* processes that have not said that they have reported all */
    int64_t known_ns;  /* up to when the devices' work is known */
    uint64_t taken;    /* from the queue */
    int64_t stuck_ns;  /* since when its next event has been incomplete; or 0 */
};

/* NULL without -g gpu, which the other functions take too. */
struct device_ledger *device_ledger_new(struct watch *watch, struct epoch_log *log);
/* `is_last` if the rank's processes write no more. */
void device_ledger_drain(struct device_ledger *ledger, int64_t now_ns, bool is_last);
