/* Runs in the signal handler: calls the rest of this folder. */
#include "unwind/python/interleave.h"

#include "unwind/python/frame_keys.h"

enum { LEFT_OUT = 0 };

struct group {
    uintptr_t anchor;
    uint16_t first_key;
    uint16_t key_count;
    uint16_t goes_before; /* the native frame that called its evaluator; or LEFT_OUT */
};

/* Innermost first, like a stack. */
struct python_stack {
    unsigned key_count;
    unsigned group_count;
    uint64_t keys[MAX_STACK_DEPTH];
    struct group groups[MAX_STACK_DEPTH];
};

/* The native frames of one walk. */
struct natives {
    const uint64_t *frames;
    const uintptr_t *stack_pointers;
    unsigned first;
    unsigned last; /* it has no known caller, so it is no place for a group */
    const struct code_range *interpreter;
    uintptr_t evaluator_start;
    uintptr_t evaluator_end;
    uintptr_t cold_frame_size; /* if not 0, the interpreter's frames of this size are evaluators */
};

static bool is_cut(enum walk_end end)
{
    return end == WALK_CUT || end == WALK_UNKNOWN_MODULE;
}

static bool is_interpreters(const struct natives *natives, unsigned at)
{
    return frame_module(natives->frames[at]) == natives->interpreter->module;
}

static uintptr_t frame_size(const struct natives *natives, unsigned at)
{
    return natives->stack_pointers[at + 1] - natives->stack_pointers[at];
}

static bool is_evaluator(const struct natives *natives, unsigned at)
{
    uintptr_t pc = frame_address(natives->frames[at]) + natives->interpreter->bias;
    return is_interpreters(natives, at) &&
           ((pc >= natives->evaluator_start && pc < natives->evaluator_end) ||
            (natives->cold_frame_size && frame_size(natives, at) == natives->cold_frame_size));
}

static bool has_interpreters_frames(const struct natives *natives)
{
    for (unsigned at = natives->first; at <= natives->last; at++)
        if (is_interpreters(natives, at))
            return true;
    return false;
}

static void close_group(struct python_stack *python, uintptr_t anchor)
{
    const struct group *last =
        python->group_count ? &python->groups[python->group_count - 1] : NULL;
    unsigned first = last ? last->first_key + last->key_count : 0;
    if (python->key_count > first)
        python->groups[python->group_count++] =
            (struct group){anchor, first, python->key_count - first, LEFT_OUT};
}

/* False if the chain is torn. A group that has no room for its end gets no anchor. */
static bool read_chain(const struct python_walk *walk, struct python_reader *reader,
                       struct python_stack *python)
{
    struct python_chain chain = python_chain_of(reader, walk->thread_id, walk->last_state);
    python->key_count = python->group_count = 0;
    while (python->key_count < MAX_STACK_DEPTH) {
        struct python_step step = python_chain_next(&chain);
        if (step.kind == STEP_FRAME)
            python->keys[python->key_count++] = python_frame_key(reader, walk->shm, &step);
        else if (step.kind == STEP_END_OF_GROUP)
            close_group(python, step.anchor);
        else
            return step.kind == STEP_END_OF_CHAIN;
    }
    close_group(python, 0);
    return !reader->has_failed;
}

static unsigned count_evaluators(const struct natives *natives)
{
    unsigned count = 0;
    for (unsigned at = natives->first; at < natives->last; at++)
        count += is_evaluator(natives, at);
    return count;
}

/* The compiler moves rarely used parts of the evaluator elsewhere, where no symbol names them. But
 * they run in the same frame, whose size any evaluator that has called something shows. */
static uintptr_t evaluator_frame_size(const struct natives *natives, struct python_memo *memo)
{
    for (unsigned at = natives->first + 1; at < natives->last && !memo->evaluator_frame_size; at++)
        if (is_evaluator(natives, at))
            memo->evaluator_frame_size = frame_size(natives, at);
    return memo->evaluator_frame_size;
}

static unsigned next_evaluator(const struct natives *natives, unsigned at)
{
    while (at < natives->last && !is_evaluator(natives, at))
        at++;
    return at;
}

/* Until 3.10, frames have no anchor, and each goes with one call of the evaluator. */
static bool place_by_counting(const struct python_walk *walk, struct natives *natives,
                              enum walk_end end, struct python_stack *python)
{
    uintptr_t size = evaluator_frame_size(natives, walk->memo);
    if (count_evaluators(natives) < python->group_count)
        natives->cold_frame_size = size;
    unsigned evaluators = count_evaluators(natives), at = natives->first, placed = LEFT_OUT;
    struct group *group = python->groups;
    if (end == WALK_COMPLETE && !evaluators)
        return false;
    /* The innermost evaluator has not begun its frame yet, or has ended it. */
    if (end == WALK_COMPLETE && evaluators == python->group_count + 1)
        at = next_evaluator(natives, at) + 1;
    if (end == WALK_COMPLETE && walk->is_opener && evaluators < python->group_count)
        group += python->group_count - evaluators;
    for (; group < python->groups + python->group_count; group++) {
        if ((at = next_evaluator(natives, at)) < natives->last)
            group->goes_before = placed = ++at;
        else if (end != WALK_STOPPED)
            /* Cython's frames, where it is built to be profiled, have no evaluator. */
            group->goes_before = is_cut(end) ? natives->last : placed;
    }
    return true;
}

static unsigned frame_holding(const struct natives *natives, unsigned at, uintptr_t anchor)
{
    while (at < natives->last && !(anchor - natives->stack_pointers[at] < frame_size(natives, at) &&
                                   is_interpreters(natives, at)))
        at++;
    return at;
}

static bool place_by_anchors(const struct python_walk *walk, const struct natives *natives,
                             enum walk_end end, struct python_stack *python)
{
    unsigned at = natives->first;
    for (struct group *group = python->groups; group < python->groups + python->group_count;
         group++) {
        if (walk->is_opener && group->anchor < natives->stack_pointers[natives->first])
            continue;
        at =
            group->anchor ? frame_holding(natives, at, group->anchor) : next_evaluator(natives, at);
        if (at < natives->last)
            group->goes_before = ++at;
        else if (is_cut(end))
            group->goes_before = natives->last;
        else if (end == WALK_COMPLETE)
            return false;
    }
    return true;
}

static void put_frame(struct stack *stack, unsigned at, uint64_t key)
{
    if (at < MAX_STACK_DEPTH)
        stack->frames[at] = key;
}

/* From the outermost, so that no native frame is overwritten before it has moved. Returns the
 * depth that would hold them all. */
static unsigned merge(const struct python_stack *python, struct stack *stack)
{
    unsigned depth = stack->depth, from = stack->depth;
    for (unsigned i = 0; i < python->group_count; i++)
        depth += python->groups[i].goes_before == LEFT_OUT ? 0 : python->groups[i].key_count;
    for (unsigned i = python->group_count, to = depth; i--;) {
        const struct group *group = &python->groups[i];
        if (group->goes_before == LEFT_OUT)
            continue;
        while (from > group->goes_before)
            put_frame(stack, --to, stack->frames[--from]);
        for (unsigned key = group->key_count; key--;)
            put_frame(stack, --to, python->keys[group->first_key + key]);
    }
    return depth;
}

static __attribute__((noinline)) enum python_outcome place(const struct python_walk *walk,
                                                           struct natives *natives,
                                                           enum walk_end *end, struct stack *stack)
{
    struct python_reader reader;
    struct python_stack python;
    if (!python_reader_start(&reader, walk->interpreter, walk->memo, walk->remote))
        return PYTHON_ABSENT;
    if (!walk->remote)
        reader.stack = walk->walker->memory.stack;
    /* A torn chain forgets the thread's state, which may only have been out of date. */
    bool had_state = *walk->last_state;
    if (!read_chain(walk, &reader, &python) && !(had_state && read_chain(walk, &reader, &python)))
        return PYTHON_TORN;
    if (!python.group_count)
        return PYTHON_ABSENT;
    if (!(reader.layout->minor <= 10 ? place_by_counting(walk, natives, *end, &python)
                                     : place_by_anchors(walk, natives, *end, &python)))
        return PYTHON_TORN;
    stack->depth = merge(&python, stack);
    if (stack->depth >= MAX_STACK_DEPTH) {
        stack->depth = MAX_STACK_DEPTH;
        stack->frames[MAX_STACK_DEPTH - 1] = frame_key(0, MARKER_CUT);
        *end = WALK_CUT;
    }
    return PYTHON_PLACED;
}

enum python_outcome python_interleave(const struct python_walk *walk, enum walk_end *end,
                                      struct stack *stack)
{
    const struct python_interpreter *interpreter = walk->interpreter;
    struct natives natives = {
        .frames = stack->frames,
        .stack_pointers = walk->walker->stack_pointers,
        .first = walk->first_frame,
        .last = stack->depth - 1,
        .interpreter = code_map_find(walk->walker->map, interpreter->evaluator_start),
        .evaluator_start = interpreter->evaluator_start,
        .evaluator_end = interpreter->evaluator_end,
    };
    if (!natives.interpreter || stack->depth <= natives.first ||
        !(is_cut(*end) || has_interpreters_frames(&natives)))
        return PYTHON_ABSENT;
    return place(walk, &natives, end, stack);
}
