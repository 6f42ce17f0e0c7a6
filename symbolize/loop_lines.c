#include "symbolize/loop_lines.h"

#include "base/map.h"
#include "symbolize/dwarf_positions.h"

/* Lines of one file, in one function or in one inlined copy of it. */
struct line_range {
    struct source_position first; /* line 0 if the range is empty */
    unsigned last_line;
    uint64_t anchor; /* an address in the range */
};

static unsigned depth_of(const struct dwarf_positions *positions, uint32_t scope)
{
    return scope ? positions->calls.items[scope - 1].depth : 0;
}

static bool is_same_file(const char *one, const char *other)
{
    return one == other || (one && other && strcmp(one, other) == 0);
}

/* Both move out to the innermost function that holds them. Lines of another file are left out. */
static void join(const struct dwarf_positions *positions, struct line_range *range,
                 struct line_range other)
{
    if (!range->first.line || !other.first.line) {
        *range = range->first.line ? *range : other;
        return;
    }
    while (range->first.scope != other.first.scope) {
        struct line_range *deeper =
            depth_of(positions, range->first.scope) > depth_of(positions, other.first.scope)
                ? range
                : &other;
        deeper->first = positions->calls.items[deeper->first.scope - 1].site;
        deeper->last_line = deeper->first.line;
    }
    if (!range->first.line) {
        *range = other;
    } else if (other.first.line && is_same_file(range->first.file, other.first.file)) {
        range->first.line = MIN(range->first.line, other.first.line);
        range->last_line = MAX(range->last_line, other.last_line);
    }
}

/* Copies and spills often have the line of a variable's declaration, far from the loop. */
static bool tells_line(const struct instruction *at)
{
    return at->flow != FLOW_ON || at->work == WORK_ARITHMETIC || at->uses_array;
}

static struct line_range range_at(const struct located_address *at)
{
    return (struct line_range){at->position, at->position.line, at->address};
}

/* An index in the graph's code, and that instruction's loop. */
struct member {
    uint32_t index;
    uint32_t loop;
};

typedef ARRAY(struct member) member_list;

static member_list list_members(const struct flow_graph *graph, const struct loop_nest *nest)
{
    member_list members = {0};
    ARRAY_EACH (block, graph->blocks) {
        uint32_t loop = nest->innermost[block - graph->blocks.items];
        for (uint32_t i = block->first; loop && i <= block->last; i++)
            if (tells_line(&graph->code.items[i]))
                *ARRAY_ADD(members) = (struct member){i, loop};
    }
    return members;
}

/* Whether `loop` is the better one to stand for the versions. A compiler may unroll the loops
 * inside one version away, or peel one out of the loop around it. */
static bool is_more_complete(const struct function_loops *found, const struct loop_nest *nest,
                             uint32_t loop, uint32_t other)
{
    uint64_t height = found->loops.items[loop - 1].height;
    uint64_t other_height = found->loops.items[other - 1].height;
    return height != other_height
               ? height > other_height
               : nest->loops.items[loop - 1].depth > nest->loops.items[other - 1].depth;
}

/* Joins the loops that have one first line, or the innermost ones that have one last line. */
static void join_versions(struct function_loops *found, const struct loop_nest *nest,
                          const struct dwarf_positions *positions, struct line_range *ranges,
                          bool by_last_line)
{
    struct map leaders = {0};
    AUTO_FREE uint64_t *keys = xcalloc(found->loops.count + 1, sizeof *keys);
    for (uint32_t number = 1; number <= found->loops.count; number++) {
        const struct code_loop *loop = &found->loops.items[number - 1];
        const struct line_range *range = &ranges[number];
        if (!range->first.line || loop->version_of != number || (by_last_line && loop->height))
            continue;
        keys[number] =
            hash_text(by_last_line ? range->last_line : range->first.line, range->first.file) | 1;
        uint32_t *leader = map_at(&leaders, range->first.scope, keys[number]);
        if (!*leader || is_more_complete(found, nest, number, *leader))
            *leader = number;
    }
    ARRAY_EACH (loop, found->loops) {
        const struct line_range *range = &ranges[loop->version_of];
        if (!keys[loop->version_of])
            continue;
        loop->version_of = map_get(&leaders, range->first.scope, keys[loop->version_of]);
        join(positions, &ranges[loop->version_of], *range);
    }
    map_free(&leaders);
}

bool loop_lines_find(struct function_loops *found, const struct flow_graph *graph,
                     const struct loop_nest *nest, struct dwarf_index *dwarf)
{
    member_list members = list_members(graph, nest);
    struct dwarf_positions positions = {0};
    ARRAY_EACH (member, members)
        ARRAY_ADD(positions.addresses)->address = graph->code.items[member->index].address;
    bool is_whole = dwarf_positions_find(dwarf, &positions);
    AUTO_FREE struct line_range *ranges = xcalloc(found->loops.count + 1, sizeof *ranges);
    /* From the end, where the branch back is, so that this gives the loop its file. */
    for (size_t i = members.count; i--;)
        join(&positions, &ranges[members.items[i].loop], range_at(&positions.addresses.items[i]));
    for (size_t number = found->loops.count; number; number--)
        join(&positions, &ranges[found->loops.items[number - 1].outer], ranges[number]);
    join_versions(found, nest, &positions, ranges, false);
    /* A vector loop can lack the line of its loop statement. */
    join_versions(found, nest, &positions, ranges, true);
    ARRAY_EACH (loop, found->loops) {
        const struct line_range *range = &ranges[loop - found->loops.items + 1];
        if (!range->first.line)
            continue;
        loop->anchor = range->anchor;
        loop->level = depth_of(&positions, range->first.scope);
        loop->first_line = range->first.line;
        loop->last_line = range->last_line;
    }
    free(members.items);
    free(positions.addresses.items);
    free(positions.calls.items);
    return is_whole;
}
