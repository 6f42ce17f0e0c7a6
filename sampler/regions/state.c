#include "sampler/regions/state.h"

#include "base/table.h"
#include "sampler/core/own_memory.h"
#include "sampler/loader/modules.h"
#include "sampler/regions/counters.h"

struct region_state *region_state_of(struct thread *thread)
{
    if (thread->regions)
        return thread->regions;
    struct region_state *state = own_memory_keep(0, sizeof *state);
    if (!state)
        return NULL;
    state->owner_id = thread->slot->id;
    state->owner_pid = process.pid;
    return thread->regions = state;
}

static void forget_records(struct region_state *state)
{
    memset(state->cache, 0, sizeof state->cache);
    memset(state->records, 0,
           MIN(process.regions->path_count + 1, MAX_REGION_PATHS) * sizeof state->records[0]);
}

/* Programs start threads without end. Once records are scarce, a thread takes over those of the one
 * whose memory it got. */
static void share_records(struct region_state *state)
{
    struct shm_regions *regions = process.regions;
    for (uint32_t path = 1;
         state->owner_id != THREAD_ID_POOL && path < MIN(regions->path_count + 1, MAX_REGION_PATHS);
         path++)
        if (state->records[path])
            regions->records[state->records[path]].thread_id = THREAD_ID_POOL;
    state->owner_id = THREAD_ID_POOL;
}

void regions_start_thread(struct thread *thread, bool is_after_fork)
{
    struct region_state *state = thread->regions;
    if (!state)
        return;
    region_counters_close(&state->counters);
    bool may_share =
        thread->slot && !is_after_fork && state->owner_pid == process.pid && !state->running_record;
    if (may_share && process.regions->record_count > SHM_MAX_RECORDS / 2) {
        share_records(state);
    } else {
        forget_records(state);
        state->owner_id = thread->slot ? thread->slot->id : THREAD_ID_POOL;
    }
    state->owner_pid = process.pid;
    state->running_record = 0;
    state->busy_sp = 0;
    if (!is_after_fork)
        state->depth = state->excess = 0;
    /* The parent goes on timing what was open. Here those only wait for their ends. */
    for (struct open_region *open = state->open; open < state->open + state->depth; open++) {
        open->own.record = open->timed.record = 0;
        open->opens_window = false;
    }
}

struct place place_find(struct region_state *state, uint32_t parent, const struct region_name *name)
{
    uint32_t path = regions_path(process.regions, parent, name);
    if (path && !state->records[path])
        state->records[path] = regions_new_record(process.regions, state->owner_id, path);
    return state->records[path] ? (struct place){path, state->records[path]} : (struct place){0};
}

struct place place_find_mark(struct region_state *state, uint32_t parent,
                             const struct region_mark *mark)
{
    struct region_name name = {mark->kind, mark->api, mark->number, mark->name, mark->length};
    if (mark->kind == REGION_FUNCTION) {
        const struct code_range *range = code_map_find(&process.map, mark->number);
        if (!range && modules_catch_up())
            range = code_map_find(&process.map, mark->number);
        name.number = range ? frame_key(range->module, mark->number - range->bias) : 0;
    }
    return place_find(state, parent, &name);
}
