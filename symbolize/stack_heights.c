#include "symbolize/stack_heights.h"

enum { WORD = sizeof(uint64_t), LARGEST_FRAME = 1 << 28 };

struct search {
    const instruction_list *code;
    struct stack_height *heights; /* before each instruction; `end` is 0 until it is reached */
    ARRAY(size_t) pending;
    ARRAY(size_t) calls; /* what is behind them is followed last, since one may never return */
    struct stack_height at_switch; /* the largest frame at any indirect jump */
};

static uint32_t moved(uint32_t height, int32_t growth)
{
    int64_t result = (int64_t)height + growth;
    return height && result >= WORD && result < LARGEST_FRAME ? (uint32_t)result : 0;
}

static struct stack_height height_after(struct stack_height height, const struct instruction *at)
{
    bool is_from_fp = at->stack_use == STACK_FROM_FP || at->stack_use == STACK_LEAVES;
    uint32_t from = is_from_fp                       ? height.frame_pointer
                    : at->stack_use == STACK_IS_LOST ? 0
                                                     : height.stack_pointer;
    height.stack_pointer = moved(from, at->stack_growth);
    if (at->stack_use == STACK_PUSHES_FP && !height.saved_frame_pointer)
        height.saved_frame_pointer = height.stack_pointer;
    if (at->stack_use == STACK_SETS_FP)
        height.frame_pointer = from;
    if ((at->stack_use == STACK_POPS_FP || at->stack_use == STACK_LEAVES) &&
        from == height.saved_frame_pointer)
        height.frame_pointer = height.saved_frame_pointer = 0;
    return height;
}

static void reach(struct search *search, const struct instruction *at, struct stack_height height)
{
    size_t index = at ? (size_t)(at - search->code->items) : search->code->count;
    if (index == search->code->count || search->heights[index].end || at->work == WORK_UNKNOWN)
        return;
    height.start = at->address;
    height.end = at->address + at->size;
    search->heights[index] = height;
    *ARRAY_ADD(search->pending) = index;
}

static void follow_pending(struct search *search)
{
    while (search->pending.count) {
        size_t index = search->pending.items[--search->pending.count];
        const struct instruction *at = &search->code->items[index];
        struct stack_height height = height_after(search->heights[index], at);
        if (at->flow == FLOW_CALL)
            *ARRAY_ADD(search->calls) = index;
        else if (at->flow != FLOW_JUMP && at->flow != FLOW_STOP)
            reach(search, at + 1, height);
        /* A jump that has not been relocated seems to lead to the next instruction. */
        if ((at->flow == FLOW_JUMP || at->flow == FLOW_BRANCH) &&
            at->target != at->address + at->size)
            reach(search, instruction_at(search->code, at->target), height);
        if (at->flow == FLOW_JUMP && !at->target &&
            (!search->at_switch.end || height.stack_pointer > search->at_switch.stack_pointer))
            search->at_switch = height;
    }
}

static void follow_from(struct search *search, const struct instruction *at,
                        struct stack_height height)
{
    reach(search, at, height);
    follow_pending(search);
    for (size_t done = 0; done < search->calls.count; done++) {
        size_t call = search->calls.items[done];
        reach(search, &search->code->items[call + 1], search->heights[call]);
        follow_pending(search);
    }
    search->calls.count = 0;
}

static bool continues(const struct stack_height *last, const struct stack_height *next)
{
    return last->end == next->start && last->stack_pointer == next->stack_pointer &&
           last->frame_pointer == next->frame_pointer &&
           last->saved_frame_pointer == next->saved_frame_pointer;
}

stack_heights stack_heights_of(const instruction_list *code)
{
    AUTO_FREE struct stack_height *heights = xcalloc(code->count + 1, sizeof *heights);
    struct search search = {code, .heights = heights};
    follow_from(&search, code->items, (struct stack_height){.stack_pointer = WORD});
    /* Nothing else leads to the cases of a switch. */
    ARRAY_EACH (at, *code)
        if (search.at_switch.end && at->work != WORK_PADDING)
            follow_from(&search, at, search.at_switch);
    free(search.pending.items);
    free(search.calls.items);
    stack_heights joined = {0};
    for (const struct stack_height *height = heights; height < heights + code->count; height++) {
        if (joined.count && continues(&joined.items[joined.count - 1], height))
            joined.items[joined.count - 1].end = height->end;
        else if (height->stack_pointer || height->frame_pointer)
            *ARRAY_ADD(joined) = *height;
    }
    return joined;
}
