#include "sampler/calls/task_origins.h"

#include "sampler/calls/task_entries.h"
#include "sampler/core/own_memory.h"
#include "sampler/core/own_stack.h"
#include "sampler/signals/signal_view.h"

enum { RECENT_COUNT = 4096, LONGEST_SEARCH = 64, REMEMBERED_FRAMES = 16 };

/* An entry of `recent` has a key's high bits, and below them the origin's number plus 1. */
#define NUMBER_BITS UINT64_C(0x1fff)
_Static_assert(TASK_ENTRY_COUNT <= NUMBER_BITS, "an origin's number must fit");

/* Mapped for the first task, since most programs make none. */
static struct origin_tables {
    struct task_origin origins[TASK_ENTRY_COUNT];
    _Atomic uint64_t recent[RECENT_COUNT];
} * _Atomic tables;

static uint64_t mixed(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* A hash of frames that mostly ignores repeats. Stacks that differ only in the depth of a recursion
 * then share an origin; they have the same functions, so each still gets its time. */
struct frame_set {
    uint64_t hash;
    uint64_t seen[REMEMBERED_FRAMES];
};

static inline void frame_set_add(struct frame_set *set, uint64_t frame)
{
    uint64_t hash = mixed(0, frame), *seen = &set->seen[hash % REMEMBERED_FRAMES];
    if (*seen != frame)
        set->hash += hash;
    *seen = frame;
}

static uint64_t hash_of_frames(const uint64_t *frames, unsigned count)
{
    struct frame_set set = {0};
    for (unsigned i = 0; i < count; i++)
        frame_set_add(&set, frames[i]);
    return set.hash;
}

/* Stands for the frames from `frame` out to the thread's part. 0 if cached rules do not suffice. */
static uint64_t quick_hash_of_stack(const struct thread *thread, struct frame frame)
{
    const struct window stack = thread_stack_window(thread, frame.sp);
    const uintptr_t part = (uintptr_t)thread->region_part;
    struct frame_set set = {0};
    do {
        frame_set_add(&set, frame.pc);
        if (!walk_one_cached_frame(&thread->walker, &stack, &frame))
            return 0;
    } while (frame.sp <= part);
    return set.hash;
}

struct new_task {
    struct frame caller;
    void *body;
    int number;
};

/* The frames that lie inside the thread's part. The last is the task's or the region's body. */
static unsigned own_depth(const struct stack *stack)
{
    unsigned depth = 0;
    while (depth < stack->depth && !frame_is_samplers(process.shm, stack->frames[depth]))
        depth++;
    return depth;
}

/* Alike for all the tasks that one function makes, from whichever of them it was called. */
static uint64_t maker_of(struct thread *thread, uintptr_t pc)
{
    const struct code_range *range = code_map_find(&process.map, pc);
    uintptr_t function = range ? rules_function_start(&thread->walker.memory, range, pc) : 0;
    unsigned depth = own_depth(&thread->stack);
    return mixed(hash_of_frames(&thread->stack.frames[1], depth > 2 ? depth - 2 : 0),
                 function ? function : pc);
}

static const struct task_origin *ancestor_made_by(const struct task_origin *origin, uint64_t maker)
{
    while (origin && origin->maker != maker)
        origin = origin->parent;
    return origin;
}

/* The entry with this identity, or a free one that is now the caller's to fill. A thread does not
 * wait for an entry that another is filling: a second one does no harm. */
static struct task_origin *find_or_claim(uint64_t identity)
{
    for (unsigned step = 0; step < LONGEST_SEARCH; step++) {
        struct task_origin *origin = &tables->origins[(identity / 2 + step) % TASK_ENTRY_COUNT];
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&origin->identity, &found, identity) ||
            (found == identity && atomic_load(&origin->is_ready)))
            return origin;
    }
    return NULL;
}

/* A recursion of tasks has countless paths. So a task whose maker is already on the path goes
 * beside that earlier one, unless a function between the two would lose its time. */
static void find_origin(void *thread_pointer, void *task_pointer)
{
    struct thread *thread = thread_pointer;
    struct new_task *task = task_pointer;
    struct registers registers = registers_of_frame(&task->caller);
    own_stack_walk(thread, &registers);
    const struct stack *stack = &thread->stack;

    uint64_t maker = maker_of(thread, task->caller.pc);
    const struct task_origin *parent = thread->region_part->origin;
    const struct task_origin *earlier = ancestor_made_by(parent, maker);
    bool repeats = earlier && earlier->distinct_makers == parent->distinct_makers;
    uint32_t above = repeats ? process.shm->entries[earlier->node].parent : 0;
    uint64_t path =
        repeats ? mixed(above, stack->frames[0]) : hash_of_frames(stack->frames, stack->depth);
    uint32_t annotated_path = thread_region(thread);

    struct task_origin *origin =
        find_or_claim(mixed(mixed(path, (uintptr_t)task->body), annotated_path) | 1);
    if (origin && !atomic_load(&origin->is_ready)) {
        origin->body = task->body;
        origin->node = repeats ? tree_child(process.shm, above, stack->frames[0])
                               : tree_node_of(process.shm, stack, &thread->path);
        origin->annotated_path = annotated_path;
        origin->region = region_path_of(thread->region_part);
        origin->parent = repeats ? earlier->parent : parent;
        origin->maker = maker;
        origin->distinct_makers = (parent ? parent->distinct_makers : 0) + !earlier;
        atomic_store(&origin->is_ready, true);
    }
    if (origin && origin->node && origin->body == task->body)
        task->number = (int)(origin - tables->origins);
}

static int walk_for_origin(struct thread *thread, const struct frame *caller, void *body)
{
    struct new_task task = {*caller, body, NO_TASK_ORIGIN};
    uint64_t mask = mask_change(SIG_SETMASK, UINT64_MAX);
    thread_call_on_own_stack(thread, find_origin, thread, &task);
    mask_change(SIG_SETMASK, mask);
    if (task.number == NO_TASK_ORIGIN)
        process.shm->notices[NOTICE_TASK_ORIGINS] = true;
    return task.number;
}

/* If two threads race, the loser's tables stay untouched. */
static bool map_tables(void)
{
    struct origin_tables *none = NULL, *made = own_memory_keep(0, sizeof *made);
    if (made)
        atomic_compare_exchange_strong(&tables, &none, made);
    else
        process.shm->notices[NOTICE_TASK_ORIGINS] = true;
    return made;
}

/* Stands for the path down to the thread's part. */
static uint64_t part_identity(const struct region_part *part)
{
    return part->origin ? (uintptr_t)part->origin
                        : mixed((uintptr_t)part->region->opening_thread, part->region->serial);
}

int task_origin_number(struct thread *thread, const struct frame *caller, void *body)
{
    if (!tables && !map_tables())
        return NO_TASK_ORIGIN;
    uint64_t key = quick_hash_of_stack(thread, *caller);
    if (!key)
        return walk_for_origin(thread, caller, body);
    key = mixed(mixed(key, (uintptr_t)body), part_identity(thread->region_part));
    key = mixed(key, (uint64_t)process.map.generation << 32 | thread_region(thread));

    _Atomic uint64_t *recent = &tables->recent[key % RECENT_COUNT];
    uint64_t known = atomic_load_explicit(recent, memory_order_acquire);
    int number = (int)(known & NUMBER_BITS) - 1;
    if ((known ^ key) <= NUMBER_BITS && (number < 0 || tables->origins[number].body == body))
        return number;
    number = walk_for_origin(thread, caller, body);
    atomic_store_explicit(recent, (key & ~NUMBER_BITS) | (uint64_t)(number + 1),
                          memory_order_release);
    return number;
}

const struct task_origin *task_origin(unsigned number)
{
    return &tables->origins[number];
}
