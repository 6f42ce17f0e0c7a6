#include "reports/merge/rank_breakdown.h"

static const double LARGE_SHARE = 0.01;

/* An amount, and for a cell the parts of its weight by epoch. */
struct charge {
    uint32_t measure;
    double amount;
    const struct epoch_weight *parts;
    const struct epoch_weight *parts_end;
    double amount_per_weight;
};

void rank_breakdown_begin(struct rank_state *rank)
{
    breakdown_cover(&rank->model->breakdown, epoch_grid_of(&rank->profile->epochs));
    rank->next_epoch_weight = 0;
}

static void add_to_row(struct rank_state *rank, const struct charge *charge,
                       enum breakdown_kind kind, uint32_t subject)
{
    struct breakdown *breakdown = &rank->model->breakdown;
    struct breakdown_row *row = breakdown_row(breakdown, charge->measure, kind, subject);
    struct epoch_grid own = epoch_grid_of(&rank->profile->epochs);
    row->sum += charge->amount;
    if (charge->parts == charge->parts_end)
        return;
    uint32_t shift = breakdown->grid.shift - own.shift;
    /* With both ends first, the row grows at most twice. */
    breakdown_add_in_epoch(row, (own.first + charge->parts_end[-1].epoch) >> shift, 0);
    for (const struct epoch_weight *part = charge->parts; part < charge->parts_end; part++)
        breakdown_add_in_epoch(row, (own.first + part->epoch) >> shift,
                               charge->amount_per_weight * (double)part->weight);
}

static void add_charge(struct rank_state *rank, const struct charge *charge,
                       const struct resolved_stack *stack)
{
    const struct context *contexts = rank->model->contexts.items;
    uint32_t charged = contexts[stack->context].charged, function = contexts[charged].row;
    add_to_row(rank, charge, OF_CONTEXT, charged);
    add_to_row(rank, charge, OF_SITE, stack->user_site);
    add_to_row(rank, charge, OF_FUNCTION, function);
    /* Rows get new numbers when the tree is folded, so the rank's sums have their own. */
    uint32_t *number = map_at(&rank->function_amount_numbers, function, charge->measure);
    ARRAY_NUMBERED(rank->function_amounts, number, .measure = charge->measure, .function = function)
        ->amount += charge->amount;
}

void rank_breakdown_add_cell(struct rank_state *rank, const struct profile_cell *cell,
                             const struct resolved_stack *stack)
{
    const struct profile *profile = rank->profile;
    enum thread_class class = rank->uses[cell->thread].class;
    if (class == OTHER_THREAD && rank->model->breakdown.is_of_main_thread)
        return;
    const struct epoch_weight *weights = profile->epochs.weights.items;
    size_t count = profile->epochs.count ? profile->epochs.weights.count : 0;
    size_t number = cell - profile->cells.items, first = rank->next_epoch_weight, end;
    while (first < count && weights[first].cell < number)
        first++;
    for (end = first; end < count && weights[end].cell == number;)
        end++;
    rank->next_epoch_weight = end;
    ARRAY_EACH (each, rank->rules) {
        double factor = measure_rule_amount(&each->rule, class, cell->metric, 1);
        if (factor != 0 && cell->weight)
            add_charge(rank,
                       &(struct charge){each->measure, factor * (double)cell->weight,
                                        count ? weights + first : NULL,
                                        count ? weights + end : NULL, factor},
                       stack);
    }
}

void rank_breakdown_add_call(struct rank_state *rank, const struct profile_call *call,
                             enum call_group group, const struct resolved_stack *stack)
{
    if (call->thread && rank->model->breakdown.is_of_main_thread)
        return;
    ARRAY_EACH (each, rank->rules) {
        double amount = call_quantity_of(call, each->rule.quantity);
        if (each->rule.group == group && amount != 0)
            add_charge(rank, &(struct charge){each->measure, .amount = amount}, stack);
    }
}

void rank_breakdown_end(struct rank_state *rank)
{
    struct model *model = rank->model;
    size_t ranks = model->overview.ranks.count;
    ARRAY_EACH (own, rank->function_amounts) {
        double mean = model->overview.measures.items[own->measure].total.sum / (double)ranks;
        breakdown_note_rank(
            &model->breakdown,
            breakdown_row(&model->breakdown, own->measure, OF_FUNCTION, own->function), ranks - 1,
            own->amount, own->amount >= LARGE_SHARE * mean);
    }
    rank->function_amounts.count = 0;
    map_free(&rank->function_amount_numbers);
}
