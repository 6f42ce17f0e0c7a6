#include "launcher/accounting/devices/backward_pass.h"

#include "base/libraries.h"
#include "launcher/job/segment_reading.h"
#include "shm/named_frames.h"
#include "shm/tree.h"

#define NO_NODE UINT32_MAX

/* A brief pass may not be seen itself, and is then taken for the nearest that was. */
enum { MOST_STAYS = 4096, FARTHEST_STAY_NS = 1000 * NS_PER_MS };

static bool is_backward(const struct shm *shm, uint64_t frame)
{
    const struct shm_named_frame *named = &shm->names.frames[frame - FIRST_NAMED_FRAME];
    AUTO_FREE char *name = shared_name(shm, named->name);
    AUTO_FREE char *file = shared_name(shm, named->file);
    return strstr(file, "torch/autograd/") && library_is(name, "*backward,grad");
}

/* The innermost Python frame, if that is PyTorch's way into its engine. */
static uint32_t find_call(const struct segment *segment, uint32_t node)
{
    const struct shm *shm = segment->shm;
    for (; node; node = shared_parent(segment, node)) {
        uint64_t frame = shm->entries[node].key;
        if (is_named_frame_address(frame) &&
            shm->names.frames[frame - FIRST_NAMED_FRAME].kind == NAMED_PYTHON)
            return is_backward(shm, frame) ? node : NO_NODE;
    }
    return NO_NODE;
}

static uint32_t call_above(struct backward_passes *passes, const struct segment *segment,
                           uint32_t node)
{
    if (node >= shared_entry_count(segment))
        return NO_NODE;
    uint32_t *call = map_at(&passes->calls, 0, node);
    return *call = *call ? *call : find_call(segment, node);
}

void backward_passes_note(struct backward_passes *passes, const struct segment *segment,
                          const struct device_event *stay)
{
    struct host_place call = stay->stay.place;
    if (!segment->shm->has_python ||
        (call.node = call_above(passes, segment, call.node)) == NO_NODE)
        return;
    if (passes->stays.count == MOST_STAYS)
        ARRAY_KEEP_LAST(passes->stays, MOST_STAYS / 2);
    *ARRAY_ADD(passes->stays) = (struct backward_stay){call, stay->begin_ns, stay->end_ns};
}

/* The outermost frame below the thread's start, if that is the engine's. */
static uint32_t find_engine(const struct segment *segment, uint32_t node)
{
    uint32_t outermost = NO_NODE;
    for (; node; node = shared_parent(segment, node)) {
        AUTO_FREE char *path =
            shared_module_path(segment->shm, frame_module(segment->shm->entries[node].key));
        if (path && !library_is(path, GLIBC_PARTS "," CXX_RUNTIMES "," PRUN_LIBRARIES))
            outermost = library_is(path, TORCH_ENGINES) ? node : NO_NODE;
    }
    return outermost;
}

struct nearest_call {
    struct host_place call;
    int64_t distance_ns;
};

static void consider(struct nearest_call *nearest, const struct backward_stay *stay,
                     int64_t time_ns)
{
    int64_t distance_ns = MAX(MAX(stay->from_ns - time_ns, time_ns - stay->to_ns), 0);
    if (stay->call.node != NO_NODE && distance_ns < nearest->distance_ns)
        *nearest = (struct nearest_call){stay->call, distance_ns};
}

static struct host_place nearest_call(struct backward_passes *passes, const struct watch *watch,
                                      int64_t time_ns)
{
    struct nearest_call nearest = {.distance_ns = FARTHEST_STAY_NS};
    for (size_t at = passes->stays.count; at--;) {
        consider(&nearest, &passes->stays.items[at], time_ns);
        if (passes->stays.items[at].from_ns <= time_ns)
            break;
    }
    /* A wait that goes on may not have been charged yet. */
    for (uint32_t slot = 0; nearest.distance_ns && slot < watch->slots_used; slot++) {
        const struct watched_thread *thread = watch->by_slot[slot];
        if (!thread || !thread_is_leader(thread))
            continue;
        const struct wait_ledger *ledger = &thread->waits.ledger;
        uint32_t call = call_above(passes, watch->segment, waits_node(&thread->waits));
        consider(&nearest,
                 &(struct backward_stay){
                     {thread->copy.id, call, ledger->site.region}, ledger->since_ns, INT64_MAX},
                 time_ns);
    }
    return nearest.call;
}

/* The frames from `engine` down to `node`, under `call`. */
static uint32_t graft(const struct segment *segment, uint32_t call, uint32_t engine, uint32_t node,
                      unsigned depth_left)
{
    uint32_t above =
        node == engine ? call
        : depth_left   ? graft(segment, call, engine, shared_parent(segment, node), depth_left - 1)
                       : 0;
    return above ? tree_child(segment->shm, above, segment->shm->entries[node].key) : 0;
}

void backward_passes_adopt(struct backward_passes *passes, const struct watch *watch,
                           struct host_place *launch, int64_t time_ns)
{
    const struct segment *segment = watch->segment;
    if (!segment->shm->has_python)
        return;
    uint32_t *engine = map_at(&passes->engines, 0, launch->node);
    if ((*engine = *engine ? *engine : find_engine(segment, launch->node)) == NO_NODE)
        return;
    struct host_place call = nearest_call(passes, watch, time_ns);
    if (!call.node)
        return;
    uint32_t *grafted = map_at(&passes->grafts, call.node, launch->node);
    if (!*grafted)
        *grafted = graft(segment, call.node, *engine, launch->node, MAX_STACK_DEPTH / 2);
    launch->node = *grafted ? *grafted : launch->node;
    launch->region = launch->region ? launch->region : call.region;
}
