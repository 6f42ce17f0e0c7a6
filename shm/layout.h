/* The System V segment that a rank's launcher shares with every process under it.
 *
 * Any writer can die at any instruction, so everything is filled in first and published by one
 * atomic store. The program can also scribble on it, so the launcher checks each index it reads.
 * Both sides come from one build: the layout is no interface. */
#pragma once

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "format/vocabulary.h"
#include "shm/call_table.h"
#include "shm/notices.h"
#include "shm/recording.h"
#include "shm/target.h"
#include "shm/thread_name.h"

/* Ignored by default, so one that outlives its handler (across exec) harms nobody; not real-time,
 * so it cannot fill a queue; and programs that do use it must expect spurious ones. */
#define SAMPLE_SIGNAL SIGURG

/* "SEGMENT.TOKEN", both decimal. The token tells this segment from a stranger with its number. */
#define SESSION_VARIABLE "PRUN_SESSION"

enum {
    SHM_MAX_THREADS = 4096, /* alive at one time */
    SHM_MAX_MODULES = 4096,
    SHM_PATH_BYTES = 512 * 1024,
    SHM_BUILD_ID_BYTES = 32,
    SHM_BUCKETS = 1 << 17,
    SHM_MAX_EXECS = 64,
    SHM_THREAD_EVENTS = 1 + MAX_COUNTERS, /* the clock, then the counters */
    CLOCK_EVENT = 0,
    /* Threads that have no cells of their own count into this one's. */
    THREAD_ID_POOL = 0,
    MAX_UNPOOLED_THREAD_ID = 4096,
    SAMPLES_PER_RETIME = 16,
    FORWARD_NAMES_BYTES = 8192,
    SHM_MAX_NAMED_FRAMES = 1 << 16,
    SHM_NAME_BYTES = 2 << 20,
    SHM_NAME_SLOTS = 2 * SHM_MAX_NAMED_FRAMES,
};

struct shm_module {
    _Atomic bool ready;
    uint8_t flags;
    uint8_t build_id_size;
    uint8_t build_id[SHM_BUILD_ID_BYTES];
    uint32_t path; /* an offset into paths */
    _Atomic int32_t
        pid; /* a thread of the last process to load it, which gives the path its root */
    uint64_t fingerprint;
};

enum named_frame_kind { NAMED_PYTHON, NAMED_GENERATED, NAMED_MARKER, NAMED_GPU, NAMED_KIND_COUNT };

struct shm_named_frame {
    uint32_t kind;
    uint32_t name; /* an offset into the text */
    uint32_t file; /* likewise */
    uint32_t first_line;
    uint32_t line;
};

/* See named_frames.h. A program that has no such frames touches none of this. */
struct shm_names {
    _Atomic uint32_t frame_count;
    _Atomic uint32_t text_used;
    _Atomic uint32_t frame_index[SHM_NAME_SLOTS];
    _Atomic uint32_t text_index[SHM_NAME_SLOTS];
    struct shm_named_frame frames[SHM_MAX_NAMED_FRAMES];
    char text[SHM_NAME_BYTES];
};

enum {
    SHM_MAX_CODE_SPACES = 8192,
    SHM_MAX_JIT_DESCRIPTORS = 4,
    SHM_MAX_CODE_ROWS = 1 << 16,
    SHM_CODE_ROW_BUCKETS = 1 << 13,
};

struct shm_code_space {
    _Atomic uint32_t image; /* 0 until the rest is filled in */
    int32_t pid;
    int64_t start_ns; /* of its image; 0 if only /proc can tell */
    /* The sampler writes these. Older entries of the tree were made before the process announced
     * more code; the recorder sets that to 0 again once it has read the news. */
    _Atomic uint64_t digest;
    _Atomic uint32_t first_entry_after_news;
    _Atomic bool was_sampled;
    /* The recorder writes these. */
    _Atomic uint32_t version; /* changes when rows are added, and when code is replaced */
    _Atomic uint64_t descriptors[SHM_MAX_JIT_DESCRIPTORS]; /* their addresses, or 0 */
};

struct shm_code_row {
    uint64_t start;
    uint64_t rule;
    _Atomic uint32_t next; /* 1 + its index, like a bucket */
    uint16_t length;
    uint16_t module;
};

/* See generated_code.h. A program that has no such code touches only the first word. */
struct shm_generated {
    _Atomic uint32_t space_count;
    struct shm_code_space spaces[SHM_MAX_CODE_SPACES];
    _Atomic uint32_t buckets[SHM_CODE_ROW_BUCKETS];
    struct shm_code_row rows[SHM_MAX_CODE_ROWS];
};

/* A frame of the calling-context tree, or a cell: a leaf that holds one thread's count of one
 * metric for the frame above it. Entry 0 is the root. */
struct shm_entry {
    uint64_t key;
    uint32_t parent;
    uint32_t next; /* in its bucket */
    _Atomic uint64_t weight;
    _Atomic uint64_t samples;
};

enum save_request { SAVE_NOT_WANTED, SAVE_WANTED };

/* Wrappers that are put in place on request, beside those of -g. */
enum {
    WANTED_REGIONS = CALL_GROUP_COUNT,
    WANTED_FUNCTIONS,
    WANTED_FORWARDING,
    WANTED_DEVICES,
    WANTED_TOOL_VARIABLES
};

/* Recording is on only for these entries into one region, or for a time that the launcher keeps. */
struct shm_window {
    bool is_set;
    uint64_t region_hash;
    uint64_t first_entry;
    uint64_t last_entry;
};

/* A perf event that the launcher holds open and has aimed at one thread. */
struct shm_thread_event {
    _Atomic int32_t fd;       /* the launcher's number for it, which the signal carries */
    _Atomic uint32_t fired;   /* since the launcher last set the period */
    _Atomic uint32_t wake_at; /* wake the launcher when `fired` reaches this; 0 for never */
    _Atomic uint64_t period;  /* 0 while there is no event */
    _Atomic uint64_t dropped; /* by a change of period; the next sample weighs this too */
};

enum slot_state {
    SLOT_FREE,
    SLOT_CLAIMED, /* being filled in */
    SLOT_STARTED, /* waits for the launcher */
    SLOT_WATCHED,
    SLOT_PAUSING, /* asks the launcher to stop signalling it */
    SLOT_PAUSED,
    SLOT_RESUMING,
};

enum slot_flag {
    SLOT_PRELOADED = 1,
    SLOT_OUTSIDE = 2, /* has no sampler in it: the launcher samples it through a ring buffer */
    SLOT_HAS_TIMER = 4,
    SLOT_LOADED_MPI = 8,
    SLOT_STARTED_MPI = 16,
    SLOT_FORKED = 32, /* a copy of its parent, with no exec since */
    SLOT_WORKER = 64, /* a Python that another has forked, or has started for a pool */
};

/* What a thread has measured outside its own cells. */
struct shm_tally {
    uint64_t pooled[METRIC_COUNT];
    uint64_t overflowed[METRIC_COUNT];
    uint64_t lost_samples;
    uint64_t skipped_samples; /* to give the program time; the next one carries their weight */
    uint64_t deaf_ns;         /* user time during which the signal did not get through */
    uint64_t ticked_cpu_ns;   /* the thread's CPU time at its latest tick or sample */
    uint64_t stalled_ns;      /* which its CPU clock counts, and prun does not: see stalls.h */
};

static inline uint64_t shm_site(uint32_t node, uint32_t region)
{
    return (uint64_t)region << 32 | node;
}

struct shm_thread {
    uint32_t id;
    uint32_t image; /* the same for the threads of one process, until it calls exec */
    int32_t pid;
    int32_t tid;
    uint32_t program;
    _Atomic uint32_t flags;
    int64_t start_ns;
    int64_t start_cpu_ns; /* not 0 after exec, which keeps the thread's clock running */
    uint64_t code_map;    /* its address in the process */
    uint64_t region_part; /* likewise, of the pointer to the OpenMP part that it is in */
    uint64_t python;      /* likewise, of its struct python_interpreter */
    uint64_t descriptor;  /* its pthread_self() */
    uint64_t root_sp;
    _Atomic int64_t seen_ns;
    _Atomic uint32_t last_node;
    _Atomic uint32_t last_region; /* that sample's */
    /* Of the first sample and the first long sched_yield since the launcher set these to 0. */
    _Atomic uint64_t first_sample; /* shm_site() */
    _Atomic uint64_t yield_site;
    _Atomic int64_t yielded_ns;   /* all such yields together */
    _Atomic uint64_t syncing_for; /* the frame of the MPI function whose added barrier it is in */
    recording_word recording;
    int64_t switched_ns;     /* when that last changed */
    _Atomic uint32_t region; /* the path of its innermost one */
    struct shm_tally tally;
    struct shm_thread_event events[SHM_THREAD_EVENTS];
    struct shm_thread_name name;
};

struct shm {
    uint64_t token;
    int32_t launcher_pid;
    struct file_identity launchers_loader;
    _Atomic int64_t boot_date_ns; /* by the launcher's monotonic clock */
    bool needs_ptracer;           /* Yama lets only a process's ancestors look into it */
    uint32_t counter_count;
    int64_t first_period_ns;
    _Atomic int64_t period_ns; /* see sampling_rate.h */
    int64_t tick_ns;           /* the kernel's */
    uint32_t entry_capacity;
    uint32_t call_groups;     /* a bit for each */
    uint32_t wanted_wrappers; /* the same, and the bits from WANTED_REGIONS on */
    uint64_t regions_offset;  /* of the parts that lie behind the entries; 0 for no timeline */
    uint64_t trace_offset;
    uint64_t calls_offset;    /* 0 without -g */
    uint64_t devices_offset;  /* 0 without -g gpu */
    recording_word recording; /* for new processes */
    struct shm_window window;
    uint32_t forward_targets;                /* a bit for each enum region_api */
    char forward_names[FORWARD_NAMES_BYTES]; /* a pattern on each line; empty for all */
    bool mpi_sync;
    bool perf_usable;
    bool timer_sees_kernel; /* false where such a timer could interrupt a system call */
    _Atomic bool launcher_is_slow;
    _Atomic bool has_new_threads;  /* the launcher knows, so the next need not wake it */
    _Atomic bool lost_the_sampler; /* a process was started that it may be unable to enter */

    _Atomic uint32_t last_thread_id;
    _Atomic uint32_t unsampled_threads;
    _Atomic uint32_t slots_used;
    _Atomic uint32_t module_count;
    _Atomic uint32_t path_bytes_used;
    _Atomic uint32_t entry_count;

    /* PAT_flush_buffer waits for a save. So does MPI_Abort, which can have every process killed. */
    _Atomic uint32_t save_request;
    bool is_aborting;
    int32_t abort_code;
    /* The dates at which MPI first had started, and last began to end; or 0. */
    _Atomic int64_t mpi_start_ns;
    _Atomic int64_t mpi_end_ns;
    uint64_t saved_bytes;
    _Atomic int64_t heap_peak;
    _Atomic bool has_python; /* a sampler has met an interpreter, known or not */
    _Atomic uint64_t whole_python_stacks;
    _Atomic uint64_t torn_python_stacks;
    _Atomic bool notices[NOTICE_COUNT];

    /* Processes that are about to exec, in case no sampler reports from the new program. */
    _Atomic int32_t execs[SHM_MAX_EXECS];
    _Atomic uint32_t slot_states[SHM_MAX_THREADS];
    struct shm_thread threads[SHM_MAX_THREADS];
    struct shm_module modules[SHM_MAX_MODULES]; /* module n is modules[n - 1] */
    char paths[SHM_PATH_BYTES];
    struct shm_names names;
    struct shm_generated generated;
    _Alignas(64) _Atomic uint32_t buckets[SHM_BUCKETS];
    struct shm_entry entries[];
};

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static inline int64_t boot_date_ns(void)
{
    return clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);
}

static inline struct timespec timespec_of(int64_t ns)
{
    return (struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND};
}
