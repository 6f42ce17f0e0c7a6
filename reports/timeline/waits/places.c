#include "reports/timeline/waits/places.h"

#include "reports/model/contexts.h"
#include "reports/model/small_paths.h"

struct traced_node {
    struct profile_node frame;
    uint32_t place; /* 0 until it is needed, like the next */
    uint32_t site;
};

uint32_t place_number(struct place_finder *finder, uint32_t function, uint32_t site)
{
    uint32_t *number = map_at(&finder->numbers, function, site);
    const struct wait_place *place =
        ARRAY_NUMBERED(finder->states->places, number, .function = function, .site = site,
                       .awaited_rank = NO_RANK, .causing_rank = NO_RANK);
    return place - finder->states->places.items;
}

struct place_finder place_finder_new(const struct model *model, struct wait_states *states)
{
    static const char *const names[FIRST_PLACE_IN_CODE] = {OFF_CPU_NAME, FEW_SAMPLES_NAME};
    struct place_finder finder = {.states = states};
    states->names = xmalloc(sizeof *states->names);
    *states->names = model_new(model->catalog.names, model->catalog.groups, &(struct selection){0});
    TABLE_EACH (name, names)
        place_number(&finder, catalog_bracket_row(&states->names->catalog, *name, GROUP_ETC), 0);
    return finder;
}

struct rank_stacks rank_stacks_new(struct place_finder *finder, struct profile *profile)
{
    struct rank_stacks stacks = {
        .frames = {.named_frames = profile->named_frames, .modules.count = profile->modules.count},
        .modules = catalog_modules_of(&finder->states->names->catalog, profile)};
    memset(&profile->named_frames, 0, sizeof profile->named_frames);
    return stacks;
}

void rank_stacks_free(struct rank_stacks *stacks)
{
    stacks->frames.modules.count = 0;
    profile_free(&stacks->frames);
    free(stacks->modules);
    free(stacks->nodes.items);
}

bool rank_stacks_add(struct rank_stacks *stacks, uint64_t distance, uint64_t module,
                     uint64_t address)
{
    if (distance > stacks->nodes.count)
        return false;
    /* The timeline can be newer than the rank's file. */
    bool is_known = module ? module <= stacks->frames.modules.count
                           : address < MARKER_COUNT ||
                                 address - FIRST_NAMED_FRAME < stacks->frames.named_frames.count;
    struct profile_node frame = {stacks->nodes.count - distance, is_known ? module : 0,
                                 is_known ? address : MARKER_GENERATED_CODE};
    ARRAY_ADD(stacks->nodes)->frame = frame;
    return true;
}

/* Only functions and sites are kept, so the tree may start afresh. */
static void make_room(struct model *names)
{
    if (!model_tree_is_full(names) && names->resolved.stacks.count < MOST_CONTEXTS)
        return;
    struct context root = names->contexts.items[0];
    contexts_forget(names);
    context_put_back(names, root);
}

static void resolve(struct place_finder *finder, const struct rank_stacks *stacks,
                    struct traced_node *node)
{
    struct model *names = finder->states->names;
    make_room(names);
    const struct profile_node *path[MAX_STACK_DEPTH] = {&node->frame};
    size_t depth = 1;
    for (; depth < MAX_STACK_DEPTH && path[depth - 1]->parent; depth++)
        path[depth] = &stacks->nodes.items[path[depth - 1]->parent - 1].frame;
    uint32_t number = 0;
    while (depth--)
        number = resolve_child(names, number,
                               code_place_of(names, &stacks->frames, stacks->modules, path[depth]));
    const struct resolved_stack *stack = resolved_stack_complete(names, number);
    uint32_t function =
        names->contexts.items[names->contexts.items[stack->context].charged].function;
    bool is_programs_own = names->catalog.sites.items[stack->user_site].function == function;
    node->site = stack->user_site;
    node->place = place_number(finder, function, is_programs_own ? 0 : stack->user_site);
}

static const struct traced_node *resolved(struct place_finder *finder, struct rank_stacks *stacks,
                                          uint64_t number)
{
    static const struct traced_node unknown = {.place = PLACE_FEW_SAMPLES};
    if (!number || number > stacks->nodes.count)
        return &unknown;
    struct traced_node *node = &stacks->nodes.items[number - 1];
    if (!node->place)
        resolve(finder, stacks, node);
    return node;
}

uint32_t place_of_sample(struct place_finder *finder, struct rank_stacks *stacks, uint64_t node)
{
    return resolved(finder, stacks, node)->place;
}

uint32_t site_of_caller(struct place_finder *finder, struct rank_stacks *stacks, uint64_t node)
{
    return resolved(finder, stacks, node)->site;
}
