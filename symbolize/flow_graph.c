#include "symbolize/flow_graph.h"

#include "base/libraries.h"
#include "base/map.h"

enum { MOST_PARTS = 4 };

/* The code behind such a call is another block, which would seem to follow it. */
#define FUNCTIONS_THAT_NEVER_RETURN                                                               \
    "abort,exit,_exit,_Exit,quick_exit,pthread_exit,*longjmp,__*_fail,__longjmp_chk,"             \
    "__cxa_throw*,__cxa_rethrow,__cxa_bad_*,_Unwind_Resume,_ZSt*__throw_*,_ZSt9terminatev,"       \
    "_ZSt*__glibcxx_assert_fail*,__clang_call_terminate,_gfortran_stop_*,_gfortran_error_stop_*," \
    "_gfortran_runtime_error*,_gfortran_os_error*,_ZN4core9panicking*"

static bool holds(const span_list *parts, uint64_t address)
{
    ARRAY_EACH (part, *parts)
        if (address >= part->start && address < part->end)
            return true;
    return false;
}

static int compare_addresses(const void *left, const void *right)
{
    return COMPARE(((const struct instruction *)left)->address,
                   ((const struct instruction *)right)->address);
}

/* A jump to the start of another function is a call in the tail. Any other way out leads to a cold
 * part, or from there back. */
static span_list read_parts(instruction_list *code, const struct code_source *source,
                            struct span function)
{
    span_list parts = {0};
    *ARRAY_ADD(parts) = function;
    for (size_t read = 0; read < parts.count; read++) {
        struct span part = parts.items[read];
        size_t next = code->count;
        if (part.end - part.start <= LARGEST_FUNCTION_BYTES)
            instructions_read(code, source->elf, part.start, part.end - part.start);
        for (; next < code->count && parts.count < MOST_PARTS; next++) {
            const struct instruction *jump = &code->items[next];
            if (!jump->target || jump->flow == FLOW_CALL || holds(&parts, jump->target))
                continue;
            struct span other = source->extent(source->context, jump->target);
            if (other.end && !holds(&parts, other.start) &&
                (jump->flow == FLOW_BRANCH || other.start != jump->target))
                *ARRAY_ADD(parts) = other;
        }
    }
    if (parts.count > 1)
        ARRAY_SORT(*code, compare_addresses);
    return parts;
}

/* The program's own functions of that kind show where a call is the last thing in a part. */
static void stop_at_final_calls(instruction_list *code, const struct code_source *source,
                                const span_list *parts)
{
    enum { UNKNOWN, RETURNS, NEVER_RETURNS };
    struct map callees = {0};
    ARRAY_EACH (call, *code)
        ARRAY_EACH (part, *parts)
            if (call->flow == FLOW_CALL && call->address + call->size == part->end)
                *map_at(&callees, 0, call->target) = NEVER_RETURNS;
    ARRAY_EACH (call, *code) {
        if (call->flow != FLOW_CALL || !call->target)
            continue;
        uint32_t *verdict = map_at(&callees, 0, call->target);
        if (*verdict == UNKNOWN) {
            const char *name = source->symbol(source->context, call->target);
            *verdict =
                name && library_is(name, FUNCTIONS_THAT_NEVER_RETURN) ? NEVER_RETURNS : RETURNS;
        }
        call->flow = *verdict == NEVER_RETURNS ? FLOW_STOP : FLOW_CALL;
    }
    map_free(&callees);
}

static void list_targets(number_list *targets, Elf *elf, const instruction_list *code,
                         const struct instruction *jump)
{
    targets->count = 0;
    if (jump->flow != FLOW_BRANCH && jump->flow != FLOW_JUMP)
        return;
    const struct instruction *target = jump->target ? instruction_at(code, jump->target) : NULL;
    if (target)
        *ARRAY_ADD(*targets) = target - code->items;
    else if (!jump->target)
        jump_table_read(targets, elf, code, jump);
}

/* Returns each instruction's block. */
static uint32_t *cut_into_blocks(struct flow_graph *graph, Elf *elf, const span_list *parts)
{
    const instruction_list *code = &graph->code;
    AUTO_FREE bool *is_leader = xcalloc(code->count + 1, sizeof *is_leader);
    number_list targets = {0};
    ARRAY_EACH (at, *code) {
        list_targets(&targets, elf, code, at);
        ARRAY_EACH (target, targets)
            is_leader[*target] = true;
        is_leader[at - code->items + 1] |= at->flow != FLOW_ON && at->flow != FLOW_CALL;
    }
    free(targets.items);
    uint32_t *numbers = xcalloc(code->count + 1, sizeof *numbers);
    for (uint32_t i = 0; i < code->count; i++) {
        bool is_entry = !i;
        ARRAY_EACH (part, *parts)
            is_entry |= part->start == code->items[i].address;
        if (is_entry || is_leader[i])
            *ARRAY_ADD(graph->blocks) = (struct block){.first = i, .is_entry = is_entry};
        numbers[i] = graph->blocks.count - 1;
        graph->blocks.items[numbers[i]].last = i;
    }
    return numbers;
}

static void add_successors(struct flow_graph *graph, Elf *elf, const uint32_t *block_numbers)
{
    ARRAY_EACH (block, graph->blocks) {
        const struct instruction *last = &graph->code.items[block->last];
        list_targets(&block->successors, elf, &graph->code, last);
        if (last->flow != FLOW_JUMP && last->flow != FLOW_STOP &&
            block->last + 1 < graph->code.count && !block[1].is_entry)
            *ARRAY_ADD(block->successors) = block->last + 1;
        ARRAY_EACH (successor, block->successors)
            *successor = block_numbers[*successor];
    }
}

static bool *find_reached(const struct flow_graph *graph)
{
    bool *is_reached = xcalloc(graph->blocks.count + 1, sizeof *is_reached);
    number_list pending = {0};
    ARRAY_EACH (block, graph->blocks)
        if (block->is_entry)
            *ARRAY_ADD(pending) = block - graph->blocks.items;
    while (pending.count) {
        uint32_t number = pending.items[--pending.count];
        if (!is_reached[number])
            ARRAY_EACH (successor, graph->blocks.items[number].successors)
                *ARRAY_ADD(pending) = *successor;
        is_reached[number] = true;
    }
    free(pending.items);
    return is_reached;
}

/* The padding before a block would seem to be a second way into its loop. */
static void add_predecessors(struct flow_graph *graph)
{
    AUTO_FREE bool *is_reached = find_reached(graph);
    for (uint32_t number = 0; number < graph->blocks.count; number++) {
        number_list *successors = &graph->blocks.items[number].successors;
        size_t kept = 0;
        ARRAY_EACH (successor, *successors) {
            if (!is_reached[number] && is_reached[*successor])
                continue;
            *ARRAY_ADD(graph->blocks.items[*successor].predecessors) = number;
            successors->items[kept++] = *successor;
        }
        successors->count = kept;
    }
}

struct flow_graph flow_graph_of(const struct code_source *source, struct span function)
{
    struct flow_graph graph = {0};
    span_list parts = read_parts(&graph.code, source, function);
    stop_at_final_calls(&graph.code, source, &parts);
    AUTO_FREE uint32_t *block_numbers = cut_into_blocks(&graph, source->elf, &parts);
    add_successors(&graph, source->elf, block_numbers);
    add_predecessors(&graph);
    free(parts.items);
    return graph;
}

void flow_graph_free(struct flow_graph *graph)
{
    ARRAY_EACH (block, graph->blocks) {
        free(block->successors.items);
        free(block->predecessors.items);
    }
    free(graph->blocks.items);
    free(graph->code.items);
}
