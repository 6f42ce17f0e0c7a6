#include "symbolize/loop_nest.h"

#include "base/map.h"

struct search {
    const struct flow_graph *graph;
    struct loop_nest nest;
    struct map cut_ways; /* by the blocks that they lead from and to */
    /* A walk marks the blocks that it has seen with a number of its own. */
    uint32_t *marks;
    uint32_t walk;
};

static const struct block *block_at(const struct search *search, uint32_t number)
{
    return &search->graph->blocks.items[number];
}

/* Marks the block, if this walk has yet to see it and it lies right in the loop. */
static bool visit(struct search *search, uint32_t block, uint32_t loop)
{
    bool is_new = search->marks[block] != search->walk && search->nest.innermost[block] == loop;
    if (is_new)
        search->marks[block] = search->walk;
    return is_new;
}

static bool is_cut(const struct search *search, uint32_t from, uint32_t to)
{
    return map_get(&search->cut_ways, from, to);
}

/* A function can have too many blocks for recursion. */
static number_list in_postorder(struct search *search, const number_list *blocks, uint32_t loop)
{
    struct step {
        uint32_t block;
        size_t successors_seen;
    };
    ARRAY(struct step) path = {0};
    number_list order = {0};
    search->walk++;
    ARRAY_EACH (root, *blocks) {
        if (visit(search, *root, loop))
            ARRAY_ADD(path)->block = *root;
        while (path.count) {
            struct step *step = &path.items[path.count - 1];
            const number_list *successors = &block_at(search, step->block)->successors;
            if (step->successors_seen == successors->count) {
                *ARRAY_ADD(order) = path.items[--path.count].block;
                continue;
            }
            uint32_t next = successors->items[step->successors_seen++];
            if (!is_cut(search, step->block, next) && visit(search, next, loop))
                ARRAY_ADD(path)->block = next;
        }
    }
    free(path.items);
    return order;
}

static int compare_numbers(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Kosaraju's algorithm. `blocks` is a copy, since the list of loops grows. */
static void add_loops_among(struct search *search, number_list blocks, uint32_t outer,
                            unsigned depth)
{
    number_list order = in_postorder(search, &blocks, outer);
    search->walk++;
    while (order.count) {
        uint32_t root = order.items[--order.count];
        if (!visit(search, root, outer))
            continue;
        number_list members = {0};
        bool is_cycle = false;
        *ARRAY_ADD(members) = root;
        for (size_t i = 0; i < members.count; i++)
            ARRAY_EACH (before, block_at(search, members.items[i])->predecessors) {
                if (is_cut(search, *before, members.items[i]))
                    continue;
                is_cycle |= *before == members.items[i];
                if (visit(search, *before, outer))
                    *ARRAY_ADD(members) = *before;
            }
        if (!is_cycle && members.count == 1) {
            free(members.items);
            continue;
        }
        ARRAY_SORT(members, compare_numbers);
        *ARRAY_ADD(search->nest.loops) = (struct nested_loop){outer, depth, .blocks = members};
        ARRAY_EACH (member, members)
            search->nest.innermost[*member] = search->nest.loops.count;
    }
    free(order.items);
}

/* Loops inside it have not been found yet. */
static bool has_outsider(const struct search *search, const number_list *blocks, uint32_t loop)
{
    ARRAY_EACH (block, *blocks)
        if (search->nest.innermost[*block] != loop)
            return true;
    return false;
}

/* Marks the blocks that a pass from `entry` gets through before it could have left the loop. */
static void mark_before_exits(struct search *search, uint32_t entry, uint32_t loop)
{
    number_list pending = {0};
    search->walk++;
    *ARRAY_ADD(pending) = entry;
    while (pending.count) {
        uint32_t block = pending.items[--pending.count];
        const number_list *successors = &block_at(search, block)->successors;
        if (has_outsider(search, successors, loop) || !visit(search, block, loop))
            continue;
        ARRAY_EACH (next, *successors)
            if (!is_cut(search, block, *next))
                *ARRAY_ADD(pending) = *next;
    }
    free(pending.items);
}

/* An inner loop can start at the same block. Its way back passes none of the outer one's exits. */
static bool cut_ways_back(struct search *search, uint32_t number, uint32_t entry, bool spares_inner)
{
    bool has_cut = false;
    if (spares_inner)
        mark_before_exits(search, entry, number);
    ARRAY_EACH (from, block_at(search, entry)->predecessors) {
        if (search->nest.innermost[*from] != number || is_cut(search, *from, entry) ||
            (spares_inner && search->marks[*from] == search->walk))
            continue;
        *map_at(&search->cut_ways, *from, entry) = has_cut = true;
    }
    return has_cut;
}

static void open_loop(struct search *search, uint32_t number)
{
    struct nested_loop *loop = &search->nest.loops.items[number - 1];
    number_list entries = {0};
    ARRAY_EACH (member, loop->blocks) {
        const struct block *block = block_at(search, *member);
        if ((block->is_entry && *member == *loop->blocks.items) ||
            has_outsider(search, &block->predecessors, number))
            *ARRAY_ADD(entries) = *member;
    }
    bool has_cut = false;
    ARRAY_EACH (entry, entries)
        has_cut |= cut_ways_back(search, number, *entry, true);
    if (!has_cut)
        cut_ways_back(search, number, *(entries.count ? entries.items : loop->blocks.items), false);
    free(entries.items);
    if (loop->depth < DEEPEST_LOOP)
        add_loops_among(search, loop->blocks, number, loop->depth + 1);
}

struct loop_nest loop_nest_of(const struct flow_graph *graph)
{
    size_t count = graph->blocks.count;
    struct search search = {graph, .nest.innermost = xcalloc(count + 1, sizeof(uint32_t)),
                            .marks = xcalloc(count + 1, sizeof(uint32_t))};
    number_list all = {0};
    for (uint32_t block = 0; block < count; block++)
        *ARRAY_ADD(all) = block;
    add_loops_among(&search, all, 0, 1);
    for (uint32_t number = 1; number <= search.nest.loops.count; number++)
        open_loop(&search, number);
    free(all.items);
    free(search.marks);
    map_free(&search.cut_ways);
    return search.nest;
}

void loop_nest_free(struct loop_nest *nest)
{
    ARRAY_EACH (loop, nest->loops)
        free(loop->blocks.items);
    free(nest->loops.items);
    free(nest->innermost);
}
