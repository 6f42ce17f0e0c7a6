#include "reports/merge/folding.h"

#include <float.h>
#include <math.h>

#include "reports/model/contexts.h"

/* Each can get a [small paths] too, and there must be room to grow until the next time. */
enum { KEPT_FOR_SIZE = MOST_CONTEXTS / 4, KEPT_FOR_POSITIONS = MOST_CONTEXTS / 16 };

/* What becomes of a context. */
struct fate {
    double weight; /* with all below it, so never more than its parent's */
    bool is_kept;
    bool is_top;     /* the first on its path that is not kept */
    uint32_t number; /* its new one, or that of the [small paths] that it went to */
};

static void weigh(const struct model *model, const struct context_sums *sums, struct fate *fates)
{
    static const struct rank_amounts none;
    ARRAY_EACH (position, model->positions)
        fates[position->context].weight = DBL_MIN;
    for (uint32_t number = model->contexts.count; --number;) {
        const struct context *context = &model->contexts.items[number];
        const struct rank_amounts *rank =
            sparse_has(&sums->contexts.raw, number) ? &sums->contexts.items[number] : &none;
        /* Amounts that are charged past inlined system code are on a path of their own. */
        for (int clock = 0; clock < CLOCK_KINDS; clock++)
            fates[number].weight += fabs(context->self[clock]) + fabs(rank->self[clock]) +
                                    fabs(context->exclusive[clock].sum) +
                                    fabs(rank->exclusive[clock]);
        fates[context->parent].weight += fates[number].weight;
    }
}

static int compare_falling(const void *left, const void *right)
{
    return COMPARE(*(const double *)right, *(const double *)left);
}

static double heaviest_folded(const struct model *model, const struct fate *fates)
{
    AUTO_FREE double *weights = xcalloc(model->contexts.count, sizeof *weights);
    size_t count = 0;
    for (uint32_t number = 1; number < model->contexts.count; number++)
        if (!model->contexts.items[number].is_small_paths)
            weights[count++] = fates[number].weight;
    qsort(weights, count, sizeof *weights, compare_falling);
    return count > KEPT_FOR_SIZE ? weights[KEPT_FOR_SIZE] : 0;
}

static void choose_kept(const struct model *model, struct fate *fates)
{
    const struct context *contexts = model->contexts.items;
    fates[0].is_kept = true;
    double too_light = heaviest_folded(model, fates);
    for (uint32_t number = 1; number < model->contexts.count; number++)
        fates[number].is_kept =
            fates[number].weight > too_light && !contexts[number].is_small_paths;
    /* Where a rank hangs matters, however little time it spent there. */
    size_t added = 0;
    ARRAY_EACH (position, model->positions)
        if (added < KEPT_FOR_POSITIONS)
            for (uint32_t at = position->context; !fates[at].is_kept;
                 at = contexts[at].parent, added++)
                fates[at].is_kept = true;
    for (uint32_t number = 1; number < model->contexts.count; number++)
        if (contexts[number].is_small_paths)
            fates[number].is_kept = fates[contexts[number].parent].is_kept;
}

static void add_sums(struct context *to, const struct context *from)
{
    to->computing_seconds += from->computing_seconds;
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        to->self[clock] += from->self[clock];
        to->samples[clock] += from->samples[clock];
    }
}

/* Returns the [small paths] beside it, which takes all that it holds. */
static uint32_t fold_top(struct model *model, struct context_sums *sums, uint32_t top,
                         const rank_list *ranks)
{
    uint32_t number =
        context_child(model, model->contexts.items[top].parent,
                      catalog_bracket_row(&model->catalog, SMALL_PATHS_NAME, GROUP_ETC));
    struct context *gathered = &model->contexts.items[number];
    add_sums(gathered, &model->contexts.items[top]);
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        spread_join(&gathered->inclusive[clock], ranks,
                    &model->contexts.items[top].inclusive[clock]);
        gathered->exclusive[clock] = gathered->inclusive[clock];
    }
    if (!sparse_has(&sums->contexts.raw, top))
        return number;
    struct rank_amounts *to = SPARSE_TOUCH(sums->contexts, number);
    const struct rank_amounts *from = &sums->contexts.items[top];
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        to->self[clock] += from->total[clock];
        to->exclusive[clock] += from->inclusive[clock];
    }
    return number;
}

/* Children are numbered after their parents, so one pass downwards empties each subtree. */
static void fold(struct model *model, struct context_sums *sums, struct fate *fates,
                 const rank_list *ranks)
{
    for (uint32_t number = model->contexts.count; --number;) {
        struct fate *fate = &fates[number];
        uint32_t parent = model->contexts.items[number].parent;
        if (fate->is_kept)
            continue;
        fate->is_top = fates[parent].is_kept && fate->weight > 0;
        if (sparse_has(&sums->contexts.raw, number)) {
            context_sums_close(sums, model, number);
            SPARSE_TOUCH(sums->contexts, parent);
            if (!fates[parent].is_kept)
                context_sums_pass_up(sums, model, number);
        }
        if (fate->is_top) {
            fate->number = fold_top(model, sums, number, ranks);
            fates[fate->number].is_kept = true;
        } else {
            add_sums(&model->contexts.items[parent], &model->contexts.items[number]);
        }
    }
}

static void renumber(const struct model *model, struct fate *fates)
{
    uint32_t kept = 0;
    for (uint32_t number = 0; number < model->contexts.count; number++)
        if (fates[number].is_kept)
            fates[number].number = kept++;
    for (uint32_t number = 1; number < model->contexts.count; number++) {
        struct fate *fate = &fates[number];
        if (!fate->is_kept)
            fate->number =
                fates[fate->is_top ? fate->number : model->contexts.items[number].parent].number;
    }
}

static void move_contexts(struct model *model, struct context_sums *sums, const struct fate *fates)
{
    struct context_sums moved = {0};
    size_t count = model->contexts.count;
    contexts_forget(model);
    for (uint32_t number = 0; number < count; number++) {
        if (!fates[number].is_kept)
            continue;
        struct context context = model->contexts.items[number];
        context.parent = fates[context.parent].number;
        context.charged = 0;
        context_put_back(model, context);
        if (sparse_has(&sums->contexts.raw, number))
            *SPARSE_TOUCH(moved.contexts, fates[number].number) = sums->contexts.items[number];
    }
    sparse_free(&sums->contexts.raw);
    sums->contexts = moved.contexts;
    ARRAY_EACH (position, model->positions)
        position->context = fates[position->context].number;
}

/* Each rank's values lie together, and it keeps one for each [small paths] and clock. */
static void move_rank_values(struct model *model, const struct fate *fates)
{
    AUTO_FREE size_t(*latest)[CLOCK_KINDS] = xcalloc(model->contexts.count, sizeof *latest);
    struct rank_value *values = model->rank_values.items;
    size_t kept = 0;
    ARRAY_EACH (old, model->rank_values) {
        struct rank_value value = *old;
        if (value.kind >= VALUES_OF_CONTEXTS) {
            const struct fate *fate = &fates[value.subject];
            if (!fate->is_kept && !fate->is_top)
                continue;
            value.subject = fate->number;
            value.self = fate->is_top ? value.total : value.self;
            size_t *end = &latest[value.subject][value.kind - VALUES_OF_CONTEXTS];
            if (*end && values[*end - 1].rank == value.rank) {
                values[*end - 1].self += value.self;
                values[*end - 1].total += value.total;
                continue;
            }
            *end = kept + 1;
        }
        values[kept++] = value;
    }
    model->rank_values.count = kept;
}

static void move_breakdown(struct model *model, const struct fate *fates, size_t count)
{
    AUTO_FREE struct context_move *moves = xcalloc(count, sizeof *moves);
    for (size_t i = 0; i < count; i++)
        moves[i] = (struct context_move){fates[i].number, !fates[i].is_kept};
    breakdown_move_contexts(&model->breakdown, moves);
}

static void fold_tree(struct model *model, struct context_sums *sums, size_t ranks_done)
{
    /* With room for a new [small paths] under each. */
    AUTO_FREE struct fate *fates = xcalloc(2 * model->contexts.count, sizeof *fates);
    weigh(model, sums, fates);
    choose_kept(model, fates);
    fold(model, sums, fates, &(rank_list){model->overview.ranks.items, ranks_done, 0});
    renumber(model, fates);
    if (model->breakdown.is_kept)
        move_breakdown(model, fates, model->contexts.count);
    move_contexts(model, sums, fates);
    move_rank_values(model, fates);
}

void fold_small_paths(struct model *model)
{
    fold_tree(model, &(struct context_sums){0}, model->overview.ranks.count);
}

void fold_small_paths_if_due(struct model *model)
{
    if (model->has_small_paths || model_tree_is_full(model))
        fold_small_paths(model);
}

void fold_small_paths_within_rank(struct model *model, struct context_sums *sums)
{
    fold_tree(model, sums, model->overview.ranks.count - 1);
}
