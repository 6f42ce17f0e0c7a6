#include "symbolize/loops.h"

#include "base/map.h"
#include "symbolize/loop_lines.h"
#include "symbolize/unoptimised.h"

static const unsigned width_bits[VECTOR_WIDTHS] = {0, SCALABLE_BITS, 64, 128, 256, 512};

unsigned vector_width_number(uint64_t bits)
{
    TABLE_EACH (known, width_bits)
        if (*known == bits)
            return known - width_bits;
    return 0;
}

unsigned vector_width_bits(unsigned number)
{
    return width_bits[number];
}

/* What is gathered of a loop's own body on the way to its struct code_loop. */
struct tally {
    uint32_t arithmetic_widths[VECTOR_WIDTHS];
    uint32_t other_widths[VECTOR_WIDTHS];
};

/* Of two as common, the wider. */
static unsigned commonest_bits(const uint32_t counts[VECTOR_WIDTHS])
{
    unsigned best = 0;
    for (unsigned width = 1; width < VECTOR_WIDTHS; width++)
        if (counts[width] && (!best || counts[width] >= counts[best]))
            best = width;
    return width_bits[best];
}

static void count_instruction(struct code_loop *loop, struct tally *tally,
                              const struct instruction *at)
{
    bool is_arithmetic = at->work == WORK_ARITHMETIC;
    (is_arithmetic ? tally->arithmetic_widths
                   : tally->other_widths)[vector_width_number(at->vector_bits)]++;
    loop->arithmetic += is_arithmetic;
    loop->packed += is_arithmetic && at->vector_bits;
    loop->extensions += at->is_extension && at->vector_bits;
    loop->divisions += at->is_division;
    loop->gathers += at->is_gather;
    loop->calls += at->flow == FLOW_CALL;
    loop->undecoded += at->work == WORK_UNKNOWN;
}

static void count_bodies(struct function_loops *found, const struct flow_graph *graph,
                         const struct loop_nest *nest)
{
    AUTO_FREE struct tally *tallies = xcalloc(found->loops.count + 1, sizeof *tallies);
    struct map changed_registers = {0}; /* by loop */
    ARRAY_EACH (block, graph->blocks) {
        uint32_t number = nest->innermost[block - graph->blocks.items];
        for (uint32_t i = block->first; number && i <= block->last; i++) {
            const struct instruction *at = &graph->code.items[i];
            count_instruction(&found->loops.items[number - 1], &tallies[number - 1], at);
            if (at->result && at->addressing != ADDRESSING_SET)
                *map_at(&changed_registers, number, at->result) = true;
        }
    }
    ARRAY_EACH (block, graph->blocks) {
        uint32_t number = nest->innermost[block - graph->blocks.items];
        for (uint32_t i = block->first; number && i <= block->last; i++) {
            const struct instruction *at = &graph->code.items[i];
            found->loops.items[number - 1].array_steps +=
                at->uses_array &&
                (!at->pointer || map_get(&changed_registers, number, at->pointer));
        }
    }
    map_free(&changed_registers);
    ARRAY_EACH (loop, found->loops) {
        const struct tally *tally = &tallies[loop - found->loops.items];
        loop->vector_bits =
            commonest_bits(loop->arithmetic ? tally->arithmetic_widths : tally->other_widths);
    }
}

static void add_loops(struct function_loops *found, const struct flow_graph *graph,
                      const struct loop_nest *nest)
{
    ARRAY_EACH (nested, nest->loops) {
        uint64_t start =
            graph->code.items[graph->blocks.items[*nested->blocks.items].first].address;
        *ARRAY_ADD(found->loops) = (struct code_loop){
            start, nested->outer, .version_of = nested - nest->loops.items + 1, .anchor = start};
    }
    for (size_t i = found->loops.count; i--;) {
        const struct code_loop *inner = &found->loops.items[i];
        struct code_loop *outer = inner->outer ? &found->loops.items[inner->outer - 1] : NULL;
        if (outer)
            outer->height = MAX(outer->height, inner->height + 1);
    }
}

static void add_bodies(struct function_loops *found, const struct flow_graph *graph,
                       const struct loop_nest *nest)
{
    span_list *bodies = &found->bodies;
    ARRAY_EACH (block, graph->blocks) {
        const struct instruction *last = &graph->code.items[block->last];
        struct span body = {graph->code.items[block->first].address, last->address + last->size,
                            nest->innermost[block - graph->blocks.items]};
        if (!body.value || body.start < found->extent.start || body.start >= found->extent.end)
            continue;
        size_t before = bodies->count - 1;
        if (bodies->count && bodies->items[before].end == body.start &&
            bodies->items[before].value == body.value)
            bodies->items[before].end = body.end;
        else
            *ARRAY_ADD(*bodies) = body;
    }
}

static enum code_state state_of(const struct flow_graph *graph, Elf *elf, struct span extent)
{
    if (!graph->code.count)
        return !machine_of(elf)                                     ? CODE_UNKNOWN_CPU
               : extent.end - extent.start > LARGEST_FUNCTION_BYTES ? CODE_TOO_LARGE
                                                                    : CODE_NOT_IN_FILE;
    ARRAY_EACH (at, graph->code)
        if (at->work == WORK_UNKNOWN && at->flow == FLOW_STOP)
            return CODE_PARTLY_DECODED;
    return CODE_DECODED;
}

bool function_loops_find(struct function_loops *found, const struct code_source *source,
                         struct dwarf_index *dwarf, struct span extent)
{
    struct flow_graph graph = flow_graph_of(source, extent);
    struct loop_nest nest = loop_nest_of(&graph);
    *found = (struct function_loops){{extent.start, extent.end, 0},
                                     state_of(&graph, source->elf, extent),
                                     .is_unoptimised = code_is_unoptimised(&graph)};
    add_loops(found, &graph, &nest);
    add_bodies(found, &graph, &nest);
    count_bodies(found, &graph, &nest);
    bool is_whole = !dwarf || !nest.loops.count || loop_lines_find(found, &graph, &nest, dwarf);
    loop_nest_free(&nest);
    flow_graph_free(&graph);
    return is_whole;
}

void function_loops_free(struct function_loops *found)
{
    free(found->loops.items);
    free(found->bodies.items);
}

const struct code_loop *function_loops_at(const struct function_loops *found, uint64_t address)
{
    const struct span *body = spans_before(&found->bodies, address);
    return body && address < body->end ? &found->loops.items[body->value - 1] : NULL;
}
