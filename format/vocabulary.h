/* The numbers that mean the same in shared memory and in a rank's file. Values are part of the
 * file format: add at the end, never renumber. */
#pragma once

#include "base/job.h"
#include "base/units.h"
#include "base/version.h"

enum { MAX_COUNTERS = 16, MAX_STACK_DEPTH = 2048 };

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

/* In module 0, an address is a marker, or this plus an index into the named frames. */
enum { FIRST_NAMED_FRAME = 64 };

/* A named frame of the kind "marker", at the end of a blocked stack. */
#define WAITING_FOR_GIL_NAME "[waiting for the GIL]"

/* In a timeline, the module of a frame whose address is an index into the profile's late frames. */
enum { GENERATED_MODULE = 65535 };

/* Only in shared memory: stands for the time during which recording was off. */
enum { MARKER_PAUSED = MARKER_COUNT };

enum { MAX_REGION_PATHS = 1 << 16, MAX_REGION_DEPTH = 512 };

enum region_kind {
    REGION_NAMED,
    REGION_NUMBERED,
    REGION_FUNCTION,
    REGION_SPAN, /* a range that need not nest, so its time is also in other rows */
    REGION_CALL, /* a wrapped call inside the region above it */
    REGION_KIND_COUNT
};

enum region_api {
    API_PAT,
    API_CALIPER,
    API_COMPILER,
    API_PERFFLOW,
    API_KOKKOS,
    API_NVTX,
    API_ITT,
    API_TAU,
    API_VT,
    API_COUNT
};

static inline const char *region_api_name(enum region_api api)
{
    static const char *const names[API_COUNT] = {
        "pat", "caliper", "compiler", "perfflow", "kokkos", "nvtx", "itt", "tau", "vt"};
    return names[api];
}

/* The records of a timeline. docs/format.md has their fields. */
enum trace_record {
    TRACE_THREAD,
    TRACE_SAMPLE,
    TRACE_REGION,
    TRACE_CALL_BEGIN,
    TRACE_CALL_END,
    TRACE_SEND,
    TRACE_RECEIVE,
    TRACE_SPAN,
    TRACE_BLOCKED,
    TRACE_COUNT,
    TRACE_NODE,
    TRACE_CALL_NAME,
    TRACE_USAGE,
    TRACE_CLOCK,
    TRACE_THINNING,
    TRACE_COLLECTIVE,
    TRACE_CALLER,
    TRACE_REQUEST,
    TRACE_COMPLETION,
    TRACE_DEVICE_WORK,
    /* Only in shared memory, where an event is too small for all of a record's fields. */
    TRACE_LENGTH = 1 << 16, /* of the next message, with its tag; or of a span or collective */
    TRACE_COMMUNICATOR,     /* of the message behind the next TRACE_LENGTH */
};

/* A communicator has the same id on all its ranks. 0 is one that prun does not know. */
enum { WORLD_COMMUNICATOR = 1 };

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
