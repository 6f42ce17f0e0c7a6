/* What all wrappers share. */
#include "base/table.h"
#include "sampler/calls/quick_clock.h"
#include "sampler/calls/wrappers.h"
#include "sampler/core/timeline.h"
#include "sampler/regions/regions.h"

struct shm_call *call_count(const struct thread *thread, const struct call_path *path,
                            enum call_id id, uint32_t detail)
{
    const struct shm_thread *slot = thread->slot;
    if (!slot || !thread_is_recording(thread))
        return NULL;
    bool is_pooled = slot->id > MAX_UNPOOLED_THREAD_ID && slot->tid != slot->pid;
    uint64_t what = call_what(id, detail, is_pooled ? THREAD_ID_POOL : slot->id);
    /* The most frequent calls are those that a loop repeats, as when it polls. */
    static THREAD_LOCAL struct shm_call *latest;
    struct shm_call *entry = latest;
    if (!entry || entry->what != what || entry->node != path->node || entry->site != path->site)
        latest = entry = calls_find(process.shm, process.calls, path->site, path->node, what);
    call_add(entry, &entry->calls, 1);
    return entry;
}

/* Tasks can run inside an OpenMP wait, so its bar holds others. */
static bool holds_other_calls(enum call_id id)
{
#define OR_IS(name) || id == CALL_##name
    return false OMP_WAIT_CALLS(OR_IS);
}

/* A bar that is still open was left by a jump or an exception, or its call is interrupted. */
static void begin_bar(struct thread *thread, int64_t now, enum call_id id, bool is_sync)
{
    if (thread->open_bar)
        timeline_add(thread, &(struct shm_event){now, thread->open_bar - 1, TRACE_CALL_END}, 1);
    thread->open_bar = holds_other_calls(id) ? 0 : 1 + call_code(id, is_sync);
    timeline_add(thread, &(struct shm_event){now, call_code(id, is_sync), TRACE_CALL_BEGIN}, 1);
}

/* A call that began while recording was on ends on the timeline too. */
static void end_bar(struct thread *thread, int64_t start_ns, int64_t now, enum call_id id,
                    bool is_sync)
{
    if (holds_other_calls(id) ? thread_is_recording(thread) || thread->slot->switched_ns > start_ns
                              : thread->open_bar == 1 + call_code(id, is_sync)) {
        timeline_add(thread, &(struct shm_event){now, call_code(id, is_sync), TRACE_CALL_END}, 1);
        thread->open_bar = 0;
    }
}

static THREAD_LOCAL struct quick_clock quick_clock;

static __attribute__((noinline)) int64_t read_real_clock(void)
{
    struct clock_reading now = {.before = arch_time_counter()};
    now.ns = clock_ns(CLOCK_MONOTONIC);
    now.after = arch_time_counter();
    quick_clock_set(&quick_clock, now);
    return now.ns;
}

/* A timeline's order must hold to the nanosecond, among all threads and ranks. */
static inline int64_t time_of_call(void)
{
    int64_t ns;
    if (process.trace)
        return clock_ns(CLOCK_MONOTONIC);
    return quick_clock_read(&quick_clock, arch_time_counter(), &ns) ? ns : read_real_clock();
}

int64_t call_begin(struct thread *thread, enum call_id id, bool is_sync)
{
    if (sampler_is_withdrawn())
        return 0;
    int64_t now = time_of_call();
    if (timeline_wants_details() && thread && thread_is_recording(thread))
        begin_bar(thread, now, id, is_sync);
    return now;
}

int64_t call_end(struct thread *thread, enum call_id id, bool is_sync, int64_t start_ns)
{
    if (sampler_is_withdrawn())
        return 0;
    int64_t now = time_of_call();
    if (!thread || !thread->slot)
        return MAX(now - start_ns, 0);
    if (timeline_wants_details())
        end_bar(thread, start_ns, now, id, is_sync);
    int64_t took = MAX(now - MAX(start_ns, thread->slot->switched_ns), 0);
    if (thread_is_recording(thread))
        region_count_call(thread, call_code(id, is_sync), took);
    return took;
}
