#include "launcher/accounting/devices/launches.h"

#include "base/libraries.h"
#include "launcher/job/segment_reading.h"
#include "shm/tree.h"

enum { LAUNCHES_IN_GENERATION = 1 << 17 };

void launches_add(struct launches *launches, const struct device_event *launch)
{
    if (launches->newer.list.count == LAUNCHES_IN_GENERATION) {
        free(launches->older.list.items);
        map_free(&launches->older.numbers);
        launches->older = launches->newer;
        launches->newer = (struct launch_generation){0};
    }
    *ARRAY_ADD(launches->newer.list) = (struct launch){launch->launch.place, launch->launch.tid,
                                                       launch->launch.is_paused, launch->begin_ns};
    *map_at(&launches->newer.numbers, launch->pid, launch->launch.correlation) =
        launches->newer.list.count;
}

static const struct launch *find_in(const struct launch_generation *generation,
                                    const struct device_event *work)
{
    uint32_t number = map_get(&generation->numbers, work->pid, work->work.correlation);
    return number ? &generation->list.items[number - 1] : NULL;
}

static bool is_runtimes(const struct shm *shm, uint64_t frame)
{
    AUTO_FREE char *path = shared_module_path(shm, frame_module(frame));
    return frame_is_samplers(shm, frame) || (path && library_is(path, GPU_RUNTIMES));
}

static uint32_t caller_of_runtime(const struct segment *segment, uint32_t node)
{
    while (node && is_runtimes(segment->shm, segment->shm->entries[node].key))
        node = shared_parent(segment, node);
    return node;
}

struct launch launches_find(struct launches *launches, const struct watch *watch,
                            const struct device_event *work)
{
    const struct launch *found = find_in(&launches->newer, work);
    found = found ? found : find_in(&launches->older, work);
    if (!found)
        return (struct launch){0};
    struct launch launch = *found;
    uint32_t node = launch.place.node < shared_entry_count(watch->segment) ? launch.place.node : 0;
    uint32_t *caller = map_at(&launches->callers, 0, node);
    launch.place.node = *caller = *caller ? *caller : caller_of_runtime(watch->segment, node);
    backward_passes_adopt(&launches->passes, watch, &launch.place, launch.time_ns);
    return launch;
}
