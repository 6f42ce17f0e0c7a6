#include "launcher/accounting/snapshot.h"

#include "base/map.h"
#include "launcher/accounting/balance.h"
#include "launcher/accounting/call_counts.h"
#include "launcher/accounting/devices/device_copy.h"
#include "launcher/accounting/epoch_spread.h"
#include "launcher/accounting/facts.h"
#include "launcher/accounting/generated_frames.h"
#include "launcher/accounting/pauses.h"
#include "launcher/accounting/peer_counts.h"
#include "launcher/accounting/python_warnings.h"
#include "launcher/accounting/region_counts.h"
#include "launcher/accounting/region_warnings.h"
#include "launcher/accounting/thread_names.h"
#include "launcher/accounting/tree_copy.h"
#include "launcher/accounting/uncounted_calls.h"
#include "launcher/cli/messages.h"
#include "launcher/job/segment_reading.h"
#include "launcher/watch/generated/generated_code.h"
#include "launcher/watch/main_thread.h"

/* Cells refer to watch.threads by index, and to the pool as the one behind them. */
static void copy_cells(const struct run *run, struct tree_copy *copy)
{
    struct profile *profile = copy->profile;
    uint32_t pool = run->watch.threads.count;
    struct map threads = {0};
    for (uint32_t i = 0; i < pool; i++)
        *map_at(&threads, 0, run->watch.threads.items[i]->copy.id) = i + 1;

    for (uint32_t index = 1; index < copy->entry_count; index++) {
        const struct shm_entry *entry = &copy->shm->entries[index];
        struct profile_cell cell = {.weight = atomic_load(&entry->weight), .entry = index};
        uint64_t key = entry->key;
        uint32_t above = entry->parent;
        cell.metric = cell_metric(key);
        if (!cell.weight || !(key & CELL_KEY_FLAG) || above >= index ||
            cell.metric >= METRIC_FIRST_COUNTER + run->events.counter_count ||
            !(cell.node = tree_copy_node(copy, above)))
            continue;
        uint32_t known = *map_at(&threads, 0, cell_thread_id(key));
        cell.thread = known ? known - 1 : pool;
        cell.region = cell_region(key) <= profile->regions.count ? cell_region(key) : 0;
        cell.samples = MIN(entry->samples, UINT32_MAX - 1);
        *ARRAY_ADD(profile->cells) = cell;
    }
    map_free(&threads);
}

/* The entry of the shared tree at which the thread was last seen. */
static uint32_t last_position(const struct watched_thread *thread)
{
    uint32_t blocked_at = waits_node(&thread->waits);
    return blocked_at ? blocked_at : thread->copy.last_node;
}

static void find_paused_cells(const struct segment *segment, struct map *thread_numbers,
                              struct epoch_sources *sources)
{
    const struct shm_entry *entries = segment->shm->entries;
    for (uint32_t index = 1, count = shared_entry_count(segment); index < count; index++) {
        uint64_t key = entries[index].key;
        uint32_t above = entries[index].parent;
        if (!(key & CELL_KEY_FLAG) || cell_metric(key) >= METRIC_FIRST_COUNTER || above >= index ||
            entries[above].key != frame_key(0, MARKER_PAUSED))
            continue;
        uint32_t number = *map_at(thread_numbers, 0, cell_thread_id(key));
        if (number)
            *ARRAY_ADD(sources->paused) = (struct paused_cell){index, number - 1};
    }
}

static void add_epochs(const struct run *run, const struct epoch_log *log, struct profile *profile)
{
    AUTO_FREE struct stretch *lives = xcalloc(profile->threads.count + 1, sizeof *lives);
    struct epoch_sources sources = {log, {run->start_ns, run->end_ns}, lives, {0}};
    struct map thread_numbers = {0};
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        lives[i] = sources.run;
        if (!(profile->threads.items[i].flags & THREAD_POOL))
            *map_at(&thread_numbers, 0, profile->threads.items[i].order) = i + 1;
    }
    ARRAY_EACH (thread, run->watch.threads) {
        uint32_t number = *map_at(&thread_numbers, 0, (*thread)->copy.id);
        if (number)
            lives[number - 1] = (struct stretch){MAX((*thread)->copy.start_ns, run->start_ns),
                                                 MIN((*thread)->end_ns, run->end_ns)};
    }
    find_paused_cells(&run->segment, &thread_numbers, &sources);
    epochs_spread(&sources, profile);
    map_free(&thread_numbers);
    free(sources.paused.items);
}

static void warn_of_other_starters(const struct run *run, const struct profile *profile)
{
    ARRAY_EACH (module, profile->modules) {
        /* The command itself has been checked before the start. */
        if (strcmp(file_name(module->path), file_name(run->program)) != 0)
            program_warn_if_launcher(module->path);
        program_warn_if_client(module->path);
    }
}

static void warn_of_outside(const struct run *run, const struct watched_thread *main)
{
    if (!watch_relies_on_outside(&run->watch, main))
        return;
    if (run->options.traces)
        warn("the timeline has no samples of a static program, or one without the sampler; in a "
             "container, put prun inside");
    if (run->segment.calls)
        warn("-g counts no calls in a static program, or one without the sampler; in a container, "
             "put prun inside");
}

#define NOTICE_TEXT(name, text) text,

static void warn_of_notices(const struct run *run)
{
    static const char *const texts[] = {NOTICES(NOTICE_TEXT)};
    bool wraps_runtimes = run->options.call_groups & (1 << CALLS_MPI | 1 << CALLS_OMP);
    for (int notice = 0; notice < NOTICE_COUNT; notice++)
        if (run->segment.shm->notices[notice] && (notice != NOTICE_LATE_RUNTIME || wraps_runtimes))
            warn("%s", texts[notice]);
}

struct profile snapshot_take(struct run *run, const struct epoch_log *epochs)
{
    struct profile profile = {0};
    const struct watched_thread *main = watch_main_thread(&run->watch);
    profile_start_metrics(&profile, run->events.counter_count);
    struct tree_copy copy = tree_copy_begin(&run->segment, &profile);
    generated_code_visit(run->child.ended || run->was_killed ? VISIT_AT_END : VISIT_TO_SAVE);
    regions_copy_paths(&run->segment, &profile);
    shared_modules_copy(run->segment.shm, &profile);
    shared_named_frames_copy(run->segment.shm, &profile);
    copy_cells(run, &copy);
    uint32_t last_node = main ? tree_copy_node(&copy, last_position(main)) : 0;
    call_counts_copy(run->segment.calls, main ? main->copy.id : UINT32_MAX, &copy);
    AUTO_FREE uint32_t *device_nodes = device_nodes_copy(run, &copy);
    tree_copy_end(&copy);
    generated_frames_add_late(run, &profile);
    generated_frames_note_unnamed(run, &profile);
    struct balance balance = balance_profile(run, main, &profile);
    int64_t paused_ns = pauses_remove(run, main, &profile, &balance);
    thread_names_copy(&run->watch, &profile);
    regions_copy_times(run, main, &profile);
    regions_warn(run, &profile);
    warn_of_outside(run, main);
    unsampled_warn(&run->unsampled, &run->watch, &run->child);
    if (balance.lost_samples && shared_entry_count(&run->segment) == run->segment.entry_capacity)
        warn("the sample table is full, and later stacks are counted as [table full]; "
             "raise --memory");
    if (run->segment.shm->unsampled_threads)
        warn("some threads are not sampled: there were more than %d at once", SHM_MAX_THREADS);
    warn_of_notices(run);
    python_warn(run, &profile);
    devices_warn(run);
    if (run->child.ended)
        uncounted_calls_check(run, &profile);
    warn_of_other_starters(run, &profile);
    if (run->child.ended && !main && !run->unsampled.programs.count)
        warn("nothing was sampled: the sampler did not start in the program; try --inject preload");
    profile.facts = facts_collect(run, main, &balance);
    scalars_collect(run, main, &balance, &profile);
    json_object_set_new(profile.facts, "last_node", json_integer(last_node));
    json_object_set_new(profile.facts, "paused_seconds", json_real((double)paused_ns / 1e9));
    json_object_set_new(profile.facts, "timeline", tracer_facts(run->watch.tracer));
    peer_counts_copy(&run->segment, &profile);
    device_cells_copy(run, device_nodes, paused_ns, &profile);
    add_epochs(run, epochs, &profile);
    device_epochs_copy(run, &profile);
    balance_set_waiting_apart(&profile);
    return profile;
}
