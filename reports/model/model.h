/* An experiment merged over its ranks: what every view and format reads. Its size hardly depends on
 * the number of ranks: its tables are bounded, and only a short summary stays of each rank.
 *
 * An "amount" is in the model's measure: seconds, unless the selection names another. A field that
 * ranks add to also needs a row in merge/model_fields.c. */
#pragma once

#include "format/host_file.h"
#include "reports/model/activity.h"
#include "reports/model/breakdown.h"
#include "reports/model/call_tables.h"
#include "reports/model/device_table.h"
#include "reports/model/file_groups.h"
#include "reports/model/history.h"
#include "reports/model/library_table.h"
#include "reports/model/loop_table.h"
#include "reports/model/overview.h"
#include "reports/model/peer_table.h"
#include "reports/model/pool_table.h"
#include "reports/model/python_times.h"
#include "reports/model/rank_summaries.h"
#include "reports/model/regions.h"
#include "reports/model/selection.h"
#include "reports/model/thread_table.h"
#include "reports/model/time_table.h"
#include "reports/model/wait_states.h"

/* Too few to rank functions by. */
enum { FEW_SAMPLES = 100 };

/* A program's tables: one for each clock, and two of regions. */
enum { TABLE_REGIONS = CLOCK_KINDS, TABLE_SIDE_REGIONS, TABLE_KINDS };

/* A node of the call tree over functions, inlined ones too. Context 0 is the root above all, and a
 * parent comes before its children. */
struct context {
    /* These five tell it from the others. */
    uint32_t parent;
    uint32_t function;
    uint32_t site;         /* the line that it is at, in a model by line */
    bool is_system_inline; /* inlined from a system header */
    bool is_interpreters;  /* a native frame of Python's own, on a rank that has Python frames */

    bool is_recursion;   /* its function is also further up */
    bool is_cut;         /* its stack lacks the outermost frames */
    bool is_small_paths; /* it stands for the paths that were folded into its parent */
    bool is_selected;    /* by the filter on functions */
    bool has_python;     /* it or one further up is a Python function, or the interpreter's */
    bool is_in_import;   /* it is [imports], or below that */
    bool is_stand_in;    /* it is [interpreter], which is on no stack */
    uint32_t row;        /* the function whose row has what it is charged: its own, or [imports] */
    uint32_t charged;    /* the context that tables show its amounts at; 0 until that is needed */

    double self[CLOCK_KINDS]; /* of the stacks that end here, summed over ranks */
    /* These have each stack's amount at its charged context. */
    double computing_seconds; /* outside the libraries of -g, whatever the measure and filters */
    double samples[CLOCK_KINDS];
    struct spread exclusive[CLOCK_KINDS];
    struct spread inclusive[CLOCK_KINDS];
};

struct function_profile {
    bool is_listed; /* it is on a stack, or its calls were counted */
    double samples;
    double calls;
    double serial_seconds; /* that the main thread is charged for it outside OpenMP's regions */
    struct spread self[CLOCK_KINDS];
    struct spread total[CLOCK_KINDS];
    /* Its rows in the tables of the two clocks, over the ranks of all programs. */
    struct spread charged;
    struct spread cpu_charged;
    struct spread waiting; /* the other threads' seconds off the CPU that are charged to it */
    /* Seconds: of the devices' work that was launched in or under it, of their idle time in or
     * under it, and of their idle time in its row. */
    struct spread device_total;
    struct spread device_idle;
    struct spread charged_idle;
    double events[MAX_COUNTERS];
};

/* The ranks whose main thread runs one program. */
struct program {
    const char *name;
    rank_list ranks;
    struct time_table tables[TABLE_KINDS];
    double other_threads_cpu; /* seconds, summed over ranks */
};

/* Where some ranks' main threads were last seen. */
struct position {
    uint32_t context;
    rank_set ranks;
};

/* An instruction at which samples were taken. */
struct sampled_address {
    uint32_t module;  /* an index into the catalog's */
    uint64_t address; /* as the module's ELF file states it */
    double samples[CLOCK_KINDS];
    double amounts[CLOCK_KINDS];
};

/* What a rank_value is of, besides a program's tables. Contexts take one for each clock. */
enum { VALUES_OF_REGIONS = TABLE_KINDS, VALUES_OF_CONTEXTS };

/* One rank's amounts at one function, region or context. */
struct rank_value {
    unsigned rank;
    uint32_t subject;
    uint16_t kind;
    uint16_t program;
    double self;
    double total;
};

/* What each stack of addresses was found to be, since most ranks have the same ones. */
struct stack_cache {
    ARRAY(struct resolved_stack) stacks; /* stack 0 is the empty one */
    struct map numbers;
    unsigned generation; /* rises when the stacks' numbers go stale */
};

struct model {
    const char *folder;
    struct gathered_ranks gathered; /* of a model that was loaded */
    struct selection selection;
    struct catalog catalog;
    struct overview overview;
    ARRAY(struct context) contexts;
    struct map context_numbers;
    struct stack_cache resolved;
    bool has_small_paths;
    ARRAY(struct function_profile) profiles; /* by function; may be shorter than the catalog */
    ARRAY(struct program) programs;
    struct time_table lines[CLOCK_KINDS];
    ARRAY(struct sampled_address) addresses;
    struct map address_numbers;
    struct python_times python;
    word_list export_names; /* by function, once a model with Python is finished */
    struct loop_table loops;
    struct region_tree regions;
    double samples;
    struct period_sums periods;
    double cut_samples;
    /* In seconds, whatever the measure and the filters. */
    struct spread waiting_for_core; /* the main thread's */
    double unsampled_others_cpu;    /* of the other threads and processes, summed over ranks */
    struct spread activities[ACTIVITIES]; /* the main thread's */
    struct library_table libraries;
    struct call_tables calls;
    struct peer_table peers;
    struct device_table devices;
    struct file_groups files;
    struct thread_table threads;
    struct pool_table pools;
    struct rank_summaries summaries;
    struct history history;
    ARRAY(struct position) positions; /* of ranks that did not end by themselves */
    double oldest_position_date;
    struct wait_states *wait_states; /* NULL until the timelines have been read for them */

    /* A model that keeps either of these takes its ranks one by one, and from no cache. */
    bool keeps_rank_values; /* at the price of memory for every rank */
    ARRAY(struct rank_value) rank_values;
    struct breakdown breakdown;
};

/* An empty one. It borrows `names`, `groups` and what `selection` points to. */
struct model model_new(struct name_library *names, const struct groups *groups,
                       const struct selection *selection);
void model_free(struct model *model);

/* These make the entry if need be. The pointer lasts until the next one is made. */
struct function_profile *model_profile_of(struct model *model, uint32_t function);
struct program *model_program_named(struct model *model, const char *name);
struct position *model_position_at(struct model *model, uint32_t context);
struct sampled_address *model_address_at(struct model *model, uint32_t module, uint64_t address);

/* The measure that its amounts are in. */
const struct measure *model_measure(const struct model *model);
/* Whether -g counted the group, or it has calls all the same, as I/O has MPI's. */
bool model_has_calls(const struct model *model, enum call_group group);

/* Of a region, and for region 0 of the whole run. Only the choice of ranks and a window narrow it.
 * A region with too few samples has none. */
struct efficiency model_efficiency(const struct model *model, uint32_t region);

/* Fills in the total of each event, and returns that of CPU time. */
double model_totals(const struct model *model, double events[MAX_COUNTERS]);

static inline const struct function *model_function(const struct model *model, uint32_t number)
{
    return &model->catalog.functions.items[number];
}

/* For formats that know a function by its name alone: Python's have their file if they need it. */
static inline const char *model_export_name(const struct model *model, uint32_t function)
{
    return function < model->export_names.count ? model->export_names.items[function]
                                                : model_function(model, function)->name;
}

/* Replaces `path` by the functions from the root down to `context`. */
void model_path_of(const struct model *model, uint32_t context, function_path *path);
