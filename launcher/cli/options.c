#include "launcher/cli/options.h"

#include "base/command_line.h"
#include "base/text.h"
#include "format/device_work.h"
#include "format/vocabulary.h"
#include "launcher/cli/region_options.h"

enum {
    DEFAULT_FREQUENCY = 250,
    MAX_FREQUENCY = 10000,
    DEFAULT_MEMORY_MB = 30,
    MAX_MEMORY_MB = 4096,
    DEFAULT_PATIENCE_SECONDS = 20,
    MAX_PATIENCE_SECONDS = 86400,
    DEFAULT_TRACE_LIMIT = 100 * 1000 * 1000,
};

static struct error *add_events(void *settings, const char *value)
{
    struct options *options = settings;
    AUTO_FREE char *copy = xstrdup(value);
    for (char *rest = copy; rest;) {
        char *period_text = strsep(&rest, ",");
        const char *name = text_trim(strsep(&period_text, "@"));
        long long period = 0;
        if (period_text && !text_to_number(period_text, 1, INT64_MAX / 4, &period))
            return error_new("'%s' is no period for %s; give a whole number, as in %s@1000000",
                             period_text, name, name);
        bool is_new = *name;
        ARRAY_EACH (event, options->events)
            is_new &= strcasecmp(event->name, name) != 0;
        if (is_new)
            *ARRAY_ADD(options->events) = (struct event_request){xstrdup(name), period};
    }
    if (options->events.count > MAX_COUNTERS)
        return error_new("at most %d events can be collected in one run", MAX_COUNTERS);
    return options->events.count ? NULL
                                 : error_new("name an event; 'prun --list-events' lists them");
}

static struct error *add_craypat_counters(struct options *options, const char *value)
{
    AUTO_FREE char *copy = xstrdup(value);
    const char *list = text_trim(copy);
    options->ignores_craypat_group =
        *list &&
        (!list[strspn(list, "0123456789")] || strncasecmp(list, "default", strlen("default")) == 0);
    struct error *error =
        *list && !options->ignores_craypat_group ? add_events(options, list) : NULL;
    return error_within("PAT_RT_PERFCTR", error);
}

static struct error *add_groups(void *settings, const char *value)
{
    AUTO_FREE char *copy = xstrdup(value);
    for (char *rest = copy; rest;) {
        const char *name = text_trim(strsep(&rest, ","));
        int group = 0;
        while (group < CALL_GROUP_COUNT && strcasecmp(name, call_group_name(group)) != 0)
            group++;
        if (group < CALL_GROUP_COUNT)
            ((struct options *)settings)->call_groups |= 1U << group;
        else if (strcasecmp(name, DEVICE_GROUP_NAME) == 0)
            ((struct options *)settings)->watches_devices = true;
        else if (*name || !*copy)
            return error_new(
                "unknown group '%s'; the groups are mpi, omp, pthread, io, heap and gpu", name);
    }
    return NULL;
}

static struct error *add_usual_groups(void *settings, const char *value)
{
    (void)value;
    ((struct options *)settings)->counts_functions = true;
    return add_groups(settings, "mpi,omp,pthread,io,gpu");
}

static struct error *add_trace(void *settings, const char *value)
{
    (void)value;
    ((struct options *)settings)->traces = true;
    return add_groups(settings, "mpi");
}

static struct error *add_mpi_sync(void *settings, const char *value)
{
    (void)value;
    ((struct options *)settings)->mpi_sync = true;
    return add_groups(settings, "mpi");
}

static struct error *set_frequency(void *settings, const char *value)
{
    long long frequency;
    if (!text_to_number(value, 1, MAX_FREQUENCY, &frequency))
        return error_new("'%s' is not a whole number from 1 to %d", value, MAX_FREQUENCY);
    ((struct options *)settings)->frequency = frequency;
    ((struct options *)settings)->has_fixed_rate = true;
    return NULL;
}

static struct error *set_output(void *settings, const char *value)
{
    ((struct options *)settings)->output = xstrdup(value);
    return *value ? NULL : error_new("the folder's name is empty");
}

static struct error *set_ranks(void *settings, const char *value)
{
    if (rank_set_parse(value, &((struct options *)settings)->ranks))
        return NULL;
    return error_new("'%s' is no list of ranks; write it like 0,4-7,16-63:8", value);
}

static struct error *add_meta(void *settings, const char *value)
{
    AUTO_FREE char *copy = xstrdup(value);
    char *text = copy;
    const char *key = text_trim(strsep(&text, "="));
    if (!text || !*key)
        return error_new("'%s' is not KEY=VALUE", value);
    *ARRAY_ADD(((struct options *)settings)->meta) =
        (struct meta_entry){xstrdup(key), xstrdup(text_trim(text))};
    return NULL;
}

static struct error *set_inject(void *settings, const char *value)
{
    static const char *const modes[] = {
        [INJECT_AUTO] = "auto", [INJECT_AUDIT] = "audit", [INJECT_PRELOAD] = "preload"};
    TABLE_EACH (mode, modes)
        if (strcasecmp(*mode, value) == 0) {
            ((struct options *)settings)->inject = mode - modes;
            return NULL;
        }
    return error_new("'%s' is no mode; use auto, audit or preload", value);
}

static struct error *set_memory(void *settings, const char *value)
{
    long long megabytes;
    if (!text_to_number(value, MIN_MEMORY_MB, MAX_MEMORY_MB, &megabytes))
        return error_new("'%s' is not a number of megabytes from %d to %d", value, MIN_MEMORY_MB,
                         MAX_MEMORY_MB);
    ((struct options *)settings)->memory_bytes = megabytes * 1000000;
    return NULL;
}

static struct error *set_patience(void *settings, const char *value)
{
    long long seconds;
    if (!text_to_number(value, 1, MAX_PATIENCE_SECONDS, &seconds))
        return error_new("'%s' is not a number of seconds from 1 to %d", value,
                         MAX_PATIENCE_SECONDS);
    ((struct options *)settings)->patience_ns = seconds * NS_PER_SECOND;
    return NULL;
}

#define DEFINE_SWITCH(field)                                               \
    static struct error *switch_##field(void *settings, const char *value) \
    {                                                                      \
        (void)value;                                                       \
        ((struct options *)settings)->field = true;                        \
        return NULL;                                                       \
    }

DEFINE_SWITCH(report)
DEFINE_SWITCH(starts_paused)
DEFINE_SWITCH(ignores_regions)
DEFINE_SWITCH(quiet)
DEFINE_SWITCH(strict)
DEFINE_SWITCH(list_events)

static const struct command_option table[] = {
    {'E', "events", "EVENT[@N],...", "PRUN_EVENTS", add_events,
     "count and sample these too, every N"},
    {'F', "frequency", "HZ", "PRUN_FREQUENCY", set_frequency,
     "samples a second for each thread (default: 250, falling)"},
    {'o', "output", "DIR", "PRUN_OUTPUT", set_output, "the experiment (default ./PROGRAM+ID)"},
    {'g', "groups", "GROUP,...", "PRUN_GROUPS", add_groups,
     "time and count calls: mpi, omp, pthread, io, heap, gpu"},
    {'w', "usual-groups", NULL, "PRUN_USUAL_GROUPS", add_usual_groups,
     "-g mpi,omp,pthread,io,gpu; instrumented functions"},
    {0, "mpi-sync", NULL, "PRUN_MPI_SYNC", add_mpi_sync,
     "time a barrier before each collective; on all ranks"},
    {'t', "trace", NULL, "PRUN_TRACE", add_trace, "keep a timeline too; implies -g mpi"},
    {0, "trace-limit", "SIZE", "PRUN_TRACE_LIMIT", set_trace_limit,
     "most bytes of timeline a rank (default 100MB)"},
    {0, "start-paused", NULL, "PRUN_START_PAUSED", switch_starts_paused,
     "record only once the program switches it on"},
    {0, "window", "FROM-TO", "PRUN_WINDOW", set_time_window, "record only between these seconds"},
    {0, "window-region", "NAME[@N-M]", "PRUN_WINDOW_REGION", set_region_window,
     "record only inside this region, or these entries"},
    {0, "forward", "nvtx,itt", "PRUN_FORWARD", add_forward_targets,
     "send regions on to Nsight or VTune"},
    {0, "forward-only", "NAME,...", "PRUN_FORWARD_ONLY", add_forward_names,
     "send only these; * matches anything"},
    {0, "no-regions", NULL, "PRUN_NO_REGIONS", switch_ignores_regions,
     "ignore the program's annotations"},
    {'r', "report", NULL, "PRUN_REPORT", switch_report, "print a short report at the end"},
    {'q', "quiet", NULL, "PRUN_QUIET", switch_quiet, "print no warnings and no folder name"},
    {0, "ranks", "LIST", "PRUN_RANKS", set_ranks, "profile only these ranks: 0,4-7,16-63:8"},
    {0, "meta", "KEY=VALUE", "PRUN_META", add_meta, "record this in the experiment; may repeat"},
    {0, "strict", NULL, "PRUN_STRICT", switch_strict, "refuse to start where prun would warn"},
    {0, "inject", "MODE", "PRUN_INJECT", set_inject, "auto (default), audit or preload"},
    {0, "memory", "MB", "PRUN_MEMORY", set_memory, "most memory for a rank's samples (default 30)"},
    {0, "patience", "SECONDS", "PRUN_PATIENCE", set_patience,
     "wait so long for a stalled disk (default 20)"},
    {0, "list-events", NULL, "PRUN_LIST_EVENTS", switch_list_events,
     "list the events that open on this machine"},
};

struct error *options_parse(int argc, char **argv, struct options *options)
{
    static const struct command_line line = {
        .program = "prun",
        .usage = "Usage: [srun|mpirun ...] prun [OPTIONS] [--] PROGRAM [ARGUMENTS...]\n"
                 "Runs PROGRAM and records where its time goes. prun-report reads the result.\n",
        .options = table,
        .option_count = COUNT_OF(table),
        .ends_at_first_word = true,
    };
    *options = (struct options){.frequency = DEFAULT_FREQUENCY,
                                .patience_ns = DEFAULT_PATIENCE_SECONDS * NS_PER_SECOND,
                                .trace_limit = DEFAULT_TRACE_LIMIT,
                                .memory_bytes = DEFAULT_MEMORY_MB * (size_t)1000000};
    int first_word = argc;
    struct error *error = command_line_parse(&line, argc, argv, options, &first_word);
    options->command = argv + first_word;
    if (!error && options->mpi_sync && options->ranks.count)
        return error_new("--mpi-sync adds barriers, so it cannot be limited by --ranks");
    if (!error && options->window.region && options->window.until_ns)
        return error_new("give --window or --window-region, not both");
    if (!error && options->forward_names && !options->forward_targets)
        return error_new("--forward-only limits --forward; add --forward nvtx or --forward itt");
    if (!error && options->ignores_regions && (options->forward_targets || options->window.region))
        return error_new(
            "--forward and --window-region need the regions that --no-regions ignores");
    /* CrayPat's variables count where prun's own say nothing. */
    const char *counters = getenv("PAT_RT_PERFCTR"), *folder = getenv("PAT_RT_EXPDIR_NAME");
    if (!error && !options->output && folder && *folder)
        options->output = xstrdup(folder);
    if (!error && !options->events.count && counters)
        error = add_craypat_counters(options, counters);
    return error;
}

unsigned options_first_rank(const struct options *options)
{
    unsigned lowest = options->ranks.count ? MAX_RANKS : 0;
    ARRAY_EACH (range, options->ranks)
        lowest = MIN(lowest, range->first);
    return lowest;
}
