/* The numbers that mean the same in shared memory and in a rank's file. Values are part of the
 * file format: add at the end, never renumber. */
#pragma once

#include <stdint.h>

#define PRUN_VERSION "0.1.0"
#define NS_PER_SECOND INT64_C(1000000000)
#define NS_PER_MS INT64_C(1000000)

enum { MAX_COUNTERS = 16, MAX_RANKS = 1 << 24, MAX_STACK_DEPTH = 2048 };

/* What a weight measures. The first three are nanoseconds; counters are in their own units. */
enum metric {
    METRIC_USER,
    METRIC_KERNEL,
    METRIC_OFF_CPU,
    METRIC_FIRST_COUNTER,
    METRIC_COUNT = METRIC_FIRST_COUNTER + MAX_COUNTERS
};

/* A frame in module 0 is no code: its offset is one of these. */
enum marker {
    MARKER_CUT,
    MARKER_GENERATED_CODE,
    MARKER_NOT_SAMPLED,
    MARKER_TABLE_FULL,
    MARKER_WAITING_FOR_CORE,
    MARKER_BLOCKED,
    MARKER_OUTSIDE_PROGRAM,
    MARKER_KERNEL,
    MARKER_MPI_SYNC, /* the barrier that --mpi-sync puts before the function above it */
    MARKER_COUNT
};

/* The groups of -g. */
enum call_group { CALLS_MPI, CALLS_OMP, CALLS_PTHREAD, CALLS_IO, CALLS_HEAP, CALL_GROUP_COUNT };

static inline const char *call_group_name(enum call_group group)
{
    static const char *const names[CALL_GROUP_COUNT] = {"mpi", "omp", "pthread", "io", "heap"};
    return names[group];
}

/* Message sizes are under 16 bytes, under 256, and so on by factors of 16, or from 16 MiB up. */
enum { SIZE_BINS = 7 };

#define PARALLEL_REGION_NAME "[parallel region]"
#define PARALLEL_WORK_NAME "[parallel work]"

enum module_flag {
    MODULE_SAMPLER = 1, /* prun's own code, which reports leave out of stacks */
    MODULE_VDSO = 2,
};
