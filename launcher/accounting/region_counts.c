#include "launcher/accounting/region_counts.h"

#include <sys/wait.h>

#include "base/map.h"
#include "launcher/job/call_names.h"
#include "shm/regions.h"
#include "shm/tree.h"

static struct profile_region copy_path(const struct shm_regions *regions, uint32_t number,
                                       const uint16_t *depths)
{
    struct shm_path path;
    bool is_complete = atomic_load(&regions->paths[number].key);
    memcpy(&path, &regions->paths[number], sizeof path);
    if (!is_complete || path.parent >= number || depths[path.parent] >= MAX_REGION_DEPTH ||
        path.kind >= REGION_KIND_COUNT || path.api >= API_COUNT ||
        path.text >= SHM_REGION_TEXT_BYTES)
        return (struct profile_region){.name = xstrdup("")};
    struct profile_region region = {
        .parent = path.parent,
        .kind = path.kind,
        .api = path.api,
        .flags = (path.is_throttled ? REGION_THROTTLED : 0) |
                 (path.misses_end ? REGION_MISSES_END : 0) |
                 (path.misses_begin ? REGION_MISSES_BEGIN : 0),
        .number = path.kind == REGION_FUNCTION ? frame_address(path.number) : path.number,
        .module = path.kind == REGION_FUNCTION ? frame_module(path.number) : 0};
    enum call_group group = 0;
    region.name = path.kind == REGION_CALL
                      ? call_name(path.number, &group)
                      : xstrndup(&regions->texts[path.text],
                                 MIN(SHM_REGION_TEXT_BYTES - path.text, LONGEST_REGION_NAME));
    region.number = path.kind == REGION_CALL ? group : region.number;
    return region;
}

void regions_copy_paths(const struct segment *segment, struct profile *profile)
{
    uint32_t count = MIN(atomic_load(&segment->regions->path_count), MAX_REGION_PATHS - 1);
    AUTO_FREE uint16_t *depths = xcalloc(count + 1, sizeof *depths);
    for (uint32_t number = 1; number <= count; number++) {
        struct profile_region region = copy_path(segment->regions, number, depths);
        depths[number] = depths[region.parent] + 1;
        *ARRAY_ADD(profile->regions) = region;
    }
}

struct copier {
    const struct run *run;
    const struct watched_thread *main;
    struct profile *profile;
    struct map threads; /* from an id to 1 + its index in the watch */
    struct map times;   /* from a thread's id and a region to 1 + its index in region_times */
};

static struct region_time *time_of(struct copier *copier, uint32_t thread_id, uint32_t region)
{
    uint32_t *number = map_at(&copier->times, thread_id, region);
    bool is_main = copier->main && thread_id == copier->main->copy.id;
    return ARRAY_NUMBERED(copier->profile->region_times, number, .region = region,
                          .thread = is_main ? 0 : thread_id % INT32_MAX + 1,
                          .counts_are_sampled = copier->run->events.counter_count);
}

/* False if they are not exact. */
static bool copy_counts(const struct run *run, uint32_t number, const struct watched_thread *thread,
                        struct region_time *time)
{
    const struct shm_regions *regions = run->segment.regions;
    unsigned stride = run->events.counter_count;
    for (unsigned i = 0; i < stride; i++) {
        const struct counter_sums *sums = &regions->counts[number * stride + i];
        if (regions->records[number].lacks_counts ||
            ((sums->value & 1) && (!thread || thread->copy.recording)))
            return false;
        struct perf_count count = thread ? thread->events[1 + i].count : (struct perf_count){0};
        struct counter_reading whole = {(int64_t)count.value, (int64_t)count.running_ns,
                                        (int64_t)(count.enabled_ns - count.running_ns)};
        struct counter_reading own = counter_sums_total(sums, whole);
        time->counts[i] = counter_estimate(own, thread ? counter_rate_basis(own, whole) : own);
    }
    return true;
}

/* A program may call exit() from inside a function, and the ones that are killed are inside many.
 */
static void note_missing_end(const struct run *run, struct profile *profile, uint32_t number)
{
    while (number && profile->regions.items[number - 1].api == API_COMPILER)
        number = profile->regions.items[number - 1].parent;
    if (number && run->child.ended && WIFEXITED(run->child.status))
        profile->regions.items[number - 1].flags |= REGION_MISSES_END;
}

static void copy_record(struct copier *copier, uint32_t number)
{
    const struct run *run = copier->run;
    const struct shm_record *record = &run->segment.regions->records[number];
    uint32_t path = record->path, thread_id = record->thread_id;
    if (!path || path > copier->profile->regions.count)
        return;
    uint32_t known = *map_at(&copier->threads, 0, thread_id);
    const struct watched_thread *thread = known ? run->watch.threads.items[known - 1] : NULL;
    int64_t sum = record->self_ns, end_ns = record->opened_ns;
    if (thread)
        end_ns = MAX(end_ns, recorded_ns(thread->copy.recording,
                                         thread->slot ? run->end_ns : thread->end_ns));
    if (sum & 1)
        note_missing_end(run, copier->profile, path);
    struct region_time copy = {0}, *time = time_of(copier, thread_id, path);
    time->calls += record->calls;
    time->self_ns += MAX(interval_total(sum, end_ns), 0);
    time->counts_are_sampled = !copy_counts(run, number, thread, &copy);
    for (unsigned i = 0; !time->counts_are_sampled && i < MAX_COUNTERS; i++)
        time->counts[i] += copy.counts[i];
}

void regions_copy_times(const struct run *run, const struct watched_thread *main,
                        struct profile *profile)
{
    struct copier copier = {run, main, profile, {0}, {0}};
    for (uint32_t i = 0; profile->regions.count && i < run->watch.threads.count; i++)
        *map_at(&copier.threads, 0, run->watch.threads.items[i]->copy.id) = i + 1;
    uint32_t count = MIN(atomic_load(&run->segment.regions->record_count), SHM_MAX_RECORDS - 1);
    for (uint32_t number = 1; number <= count; number++)
        copy_record(&copier, number);
    ARRAY_EACH (cell, profile->cells) {
        struct region_time *time =
            cell->region && cell->metric >= METRIC_FIRST_COUNTER
                ? time_of(&copier, profile->threads.items[cell->thread].order, cell->region)
                : NULL;
        if (time && time->counts_are_sampled)
            time->counts[cell->metric - METRIC_FIRST_COUNTER] += cell->weight;
    }
    ARRAY_EACH (region, profile->regions)
        region->module = region->module <= profile->modules.count ? region->module : 0;
    map_free(&copier.threads);
    map_free(&copier.times);
}
