/* All that the recorder knows about this rank's run. */
#pragma once

#include "base/job.h"
#include "launcher/job/protocol.h"
#include "launcher/watch/unsampled.h"
#include "launcher/watch/watch.h"

struct run {
    struct options options;
    struct job job;
    struct events events;
    struct segment segment;
    struct child child;
    struct watch watch;
    struct unsampled unsampled;
    struct device_ledger *devices; /* NULL without -g gpu */
    char *program;
    int kernel_io; /* a descriptor of the kernel's account of the program's I/O, or -1 */
    bool called_abort;
    bool was_killed;   /* the supervisor, and the program with it */
    double start_date; /* seconds since 1970 */
    int64_t start_ns;
    int64_t end_ns; /* or the time of the latest save */
    struct {
        int64_t recorded_ns;
        double periods; /* of sampling, in that time */
    } rate;
};
