/* All that a run measured, as one table. It is fed by each rank's table of metrics, so a new metric
 * needs no code here. A measure either hangs on stacks, and can then take time's place in a model,
 * or is a scalar, with one value for each rank. */
#pragma once

#include "reports/model/spread.h"

enum measure_unit { MEASURED_IN_SECONDS, MEASURED_IN_BYTES, MEASURED_IN_COUNTS, MEASURE_UNITS };

struct measure {
    char *name;  /* for --metric, and its key in JSON */
    char *label; /* for people, without a capital: "bytes of I/O calls" */
    enum measure_unit unit;
    bool is_scalar;
    bool is_exact;        /* counted, and not sampled */
    bool is_of_whole_run; /* it has no epochs and no regions */
    double ranks;         /* that measured it */
    double samples;       /* over all ranks */
    struct spread total;  /* of each rank; only --ranks and --window narrow it */
};

typedef ARRAY(struct measure) measure_list;

/* The main thread's wall time: what a model holds if no other measure is selected. */
#define TIME_MEASURE "time"
#define CPU_MEASURE "cpu"
#define WAITING_MEASURE "waiting"
#define DEVICE_TIME_MEASURE "device_time"

#define THREADS_SCALAR "threads"
#define HEAP_PEAK_SCALAR "heap_peak_bytes"
#define LOST_SAMPLES_SCALAR "lost_samples"
#define SKIPPED_SAMPLES_SCALAR "skipped_samples"

/* In any letter case. NULL if no rank has it. */
const struct measure *measures_find(const measure_list *measures, const char *name);
/* All zeros if no rank has it. */
struct spread measures_total(const measure_list *measures, const char *name);
/* The one with the name and scope of `like`. A new one is described like it, and has no sums yet.
 * NULL if the table is full. */
struct measure *measures_row(measure_list *measures, const struct measure *like);

void measures_free(measure_list *measures);

/* "seconds", "bytes" or "count". */
const char *measure_unit_name(enum measure_unit unit);
