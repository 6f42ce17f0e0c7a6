/* Such code keeps every variable in the frame, and loads it again at each use. Optimised code does
 * that only for a volatile variable, or once it has run out of registers. */
#include "symbolize/unoptimised.h"

static const double LEAST_FRAME_SHARE = 0.15, LEAST_RELOAD_SHARE = 0.03, MOST_SPARE_SHARE = 0.03;

enum { REMEMBERED_SLOTS = 16 };

struct habits {
    double frame_uses;
    double reloads; /* of what the same block has just read or written */
    double spare_registers;
    bool aligns_code;
};

static void note_block(struct habits *habits, const struct instruction *first,
                       const struct instruction *last)
{
    int32_t slots[REMEMBERED_SLOTS];
    size_t count = 0;
    for (const struct instruction *at = first; at <= last; at++) {
        habits->spare_registers += at->writes_spare;
        habits->aligns_code |=
            at->work == WORK_PADDING && at->size > 1 && at < last && at[1].work == WORK_PADDING;
        count = at->flow == FLOW_CALL ? 0 : count;
        if (!at->reads_frame && !at->writes_frame)
            continue;
        bool is_known = false;
        for (size_t i = 0; i < MIN(count, REMEMBERED_SLOTS); i++)
            is_known |= slots[i] == at->frame_offset;
        habits->frame_uses++;
        habits->reloads += is_known && at->reads_frame;
        slots[count++ % REMEMBERED_SLOTS] = at->frame_offset;
    }
}

bool code_is_unoptimised(const struct flow_graph *graph)
{
    struct habits habits = {0};
    ARRAY_EACH (block, graph->blocks)
        note_block(&habits, &graph->code.items[block->first], &graph->code.items[block->last]);
    double count = (double)graph->code.count;
    return !habits.aligns_code && habits.frame_uses > LEAST_FRAME_SHARE * count &&
           habits.reloads > LEAST_RELOAD_SHARE * count &&
           habits.spare_registers <= MOST_SPARE_SHARE * count;
}
