#include "launcher/accounting/facts.h"

#include <sys/utsname.h>
#include <sys/wait.h>

#include "base/proc.h"
#include "base/text.h"
#include "format/device_work.h"
#include "launcher/accounting/cpu_vectors.h"
#include "launcher/accounting/falling_rate.h"
#include "launcher/accounting/node_memory.h"
#include "launcher/accounting/program_globals.h"
#include "launcher/cli/messages.h"

static json_t *cpu_model(void)
{
    char text[1024];
    proc_read(text, sizeof text, "/proc/cpuinfo");
    char *line = strstr(text, "model name");
    char *value = line ? strchr(strsep(&line, "\n"), ':') : NULL;
    return text_to_json(value ? text_trim(value + 1) : NULL);
}

static json_t *meta_of(const struct options *options)
{
    json_t *meta = json_object();
    ARRAY_EACH (entry, options->meta) {
        json_auto_t *key = text_to_json(entry->key);
        json_object_set_new(meta, json_string_value(key), text_to_json(entry->value));
    }
    return meta;
}

/* What does not change while the program runs. */
static json_t *fixed_facts(const struct run *run)
{
    json_t *command = json_array();
    for (char **word = run->options.command; *word; word++)
        json_array_append_new(command, text_to_json(*word));
    struct utsname system;
    uname(&system);
    AUTO_FREE char *selected = rank_set_text(&run->options.ranks, SIZE_MAX);
    json_t *facts =
        json_pack("{ss so so so si so}", "prun_version", PRUN_VERSION, "command", command, "job",
                  text_to_json(run->job.id), "launcher", text_to_json(run->job.launcher), "rank",
                  run->job.rank, "meta", meta_of(&run->options));
    json_object_set_new(facts, "ranks", run->job.size ? json_integer(run->job.size) : json_null());
    json_object_set_new(facts, "selected_ranks", text_to_json(*selected ? selected : NULL));
    json_t *groups = json_array();
    for (int group = 0; group < CALL_GROUP_COUNT; group++)
        if (run->options.call_groups >> group & 1)
            json_array_append_new(groups, json_string(call_group_name(group)));
    if (run->options.watches_devices)
        json_array_append_new(groups, json_string(DEVICE_GROUP_NAME));
    json_object_set_new(facts, "groups", groups);
    json_object_set_new(facts, "host", text_to_json(system.nodename));
    json_object_set_new(facts, "kernel", text_to_json(system.release));
    json_object_set_new(facts, "cpu", cpu_model());
    json_object_set_new(facts, "memory_cgroup", text_to_json(node_memory()->cgroup));
    json_object_set_new(facts, "cpu_vector_bits", json_integer(cpu_vector_bits()));
    json_object_set_new(facts, "clock", json_string(run->segment.perf_usable ? "perf" : "timer"));
    return facts;
}

static void add_events(json_t *facts, const struct run *run, const struct balance *balance)
{
    json_t *counters = json_array(), *events = json_array();
    for (unsigned i = 0; i < run->events.counter_count; i++)
        json_array_append_new(counters, json_pack("{sfsfsfsf}", "total", balance->counts[i],
                                                  "running_share", balance->running_shares[i],
                                                  "sampled_share", balance->sampled_shares[i],
                                                  "throttled_share", balance->throttled_shares[i]));
    ARRAY_EACH (event, run->events.list) {
        json_t *terms = json_array();
        const char *reason = event->why_unavailable;
        for (unsigned i = 0; i < event->term_count; i++) {
            unsigned counter = event->terms[i].counter;
            json_array_append_new(
                terms, json_pack("{sisf}", "counter", counter, "factor", event->terms[i].factor));
            if (run->child.ended && balance->running_shares[counter] <= 0)
                reason = "it never got a counter; another program may hold them all";
        }
        if (reason && !event->why_unavailable)
            warn("%s is not counted: %s", event->name, reason);
        json_array_append_new(events, json_pack("{so so so}", "name", text_to_json(event->name),
                                                "reason", text_to_json(reason), "terms", terms));
    }
    json_object_set_new(facts, "counters", counters);
    json_object_set_new(facts, "events", events);
}

static void add_ending(json_t *facts, const struct child *child)
{
    bool exited = child->ended && WIFEXITED(child->status), killed = child->ended && !exited;
    json_object_set_new(facts, "ended", json_boolean(child->ended));
    json_object_set_new(facts, "exit_code",
                        exited ? json_integer(WEXITSTATUS(child->status)) : json_null());
    json_object_set_new(facts, "signal",
                        killed ? json_integer(WTERMSIG(child->status)) : json_null());
}

static json_t *date_or_null(int64_t date_ns)
{
    return date_ns ? json_real((double)date_ns / 1e9) : json_null();
}

json_t *facts_collect(const struct run *run, const struct watched_thread *main,
                      const struct balance *balance)
{
    static json_t *fixed;
    if (!fixed)
        fixed = fixed_facts(run);
    json_t *facts = json_deep_copy(fixed);
    program_globals_add(run->segment.regions, json_object_get(facts, "meta"));
    const struct watch *watch = &run->watch;
    struct task_status own = {0};
    proc_task_status(getpid(), &own);
    json_object_set_new(
        facts, "affinity",
        text_to_json(main && *main->waits.affinity ? main->waits.affinity : own.affinity));
    json_object_set_new(facts, "frequency", json_real(rate_mean(run)));
    json_object_set_new(facts, "start", json_real(run->start_date));
    json_object_set_new(facts, "wall_seconds",
                        json_real((double)(run->end_ns - run->start_ns) / 1e9));
    json_object_set_new(facts, "injection",
                        json_string(watch_relies_on_outside(watch, main) ? "outside"
                                    : watch->saw_preload                 ? "preload"
                                                                         : "audit"));
    add_ending(facts, &run->child);
    json_object_set_new(facts, "prun_killed", json_boolean(run->was_killed));
    json_object_set_new(facts, "mpi_abort",
                        run->called_abort ? json_integer(run->segment.shm->abort_code)
                                          : json_null());
    json_object_set_new(facts, MPI_START_FACT, date_or_null(run->segment.shm->mpi_start_ns));
    json_object_set_new(facts, MPI_END_FACT, date_or_null(run->segment.shm->mpi_end_ns));
    add_events(facts, run, balance);
    json_object_set_new(facts, "warnings", messages_warnings());
    return facts;
}

void scalars_collect(const struct run *run, const struct watched_thread *main,
                     const struct balance *balance, struct profile *profile)
{
    const struct {
        const char *name;
        const char *label;
        const char *unit;
        enum metric_merge merge;
        uint64_t value;
    } scalars[] = {
        {PEAK_MEMORY_NAME, "peak memory", UNIT_BYTES, MERGE_MAX,
         MAX(run->child.usage.ru_maxrss * 1024LL, main ? main->waits.peak_memory_bytes : 0)},
        {NODE_MEMORY_NAME, "memory of the node", UNIT_BYTES, MERGE_MAX, node_memory()->bytes},
        {"heap_peak_bytes", "peak of the heap", UNIT_BYTES, MERGE_MAX,
         MAX(run->segment.shm->heap_peak, 0)},
        {"threads", "threads", UNIT_COUNT, MERGE_SUM, run->watch.thread_count},
        {"processes", "processes", UNIT_COUNT, MERGE_SUM, run->watch.process_count},
        {"lost_samples", "lost samples", UNIT_COUNT, MERGE_SUM, balance->lost_samples},
        {"skipped_samples", "skipped samples", UNIT_COUNT, MERGE_SUM, balance->skipped_samples},
        {TORN_PYTHON_STACKS_NAME, "stacks with torn Python frames", UNIT_COUNT, MERGE_SUM,
         run->segment.shm->torn_python_stacks},
    };
    TABLE_EACH (scalar, scalars) {
        struct metric_description metric = {scalar->name, scalar->label, scalar->unit, SCOPE_RANK,
                                            scalar->merge};
        profile_add_metric(profile, metric)->value = scalar->value;
    }
}
