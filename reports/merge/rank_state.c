#include "reports/merge/rank_state.h"

#include "reports/merge/folding.h"

struct resolved_stack *rank_stack_at(struct rank_state *rank, uint32_t node)
{
    struct model *model = rank->model;
    /* One rank can fill the tree many times over. */
    if (model_tree_is_full(model)) {
        fold_small_paths_within_rank(model, &rank->sums);
        memset(rank->resolved, 0, (rank->profile->nodes.count + 1) * sizeof *rank->resolved);
    }
    uint32_t stack = resolve_node(model, rank->profile, rank->modules, rank->resolved, node);
    resolved_stack_complete(model, stack);
    return &model->resolved.stacks.items[stack];
}

bool rank_selects_thread(const struct rank_state *rank, uint32_t thread)
{
    if (!selection_filters_threads(&rank->model->selection))
        return true;
    ARRAY_EACH (listed, rank->profile->threads)
        if (thread ? listed->order + 1 == thread : listed->flags & THREAD_MAIN)
            return rank->uses[listed - rank->profile->threads.items].is_selected;
    return false;
}

void rank_count_events(const struct rank_state *rank, double *sums, unsigned counter, double count)
{
    for (size_t event = 0; event < rank->model->overview.events.count; event++)
        sums[event] += rank->factors[counter][event] * count;
}

void rank_count_calls_in_profile(struct rank_state *rank, uint32_t function, double calls)
{
    model_profile_of(rank->model, function)->calls += calls;
    model_profile_of(rank->model, function)->is_listed = true;
}

void rank_count_calls(struct rank_state *rank, uint32_t function, uint32_t thread, double calls)
{
    rank_count_calls_in_profile(rank, function, calls);
    for (int clock = thread ? CLOCK_CPU : CLOCK_WALL; clock < CLOCK_KINDS; clock++) {
        time_table_row(&rank->program->tables[clock], function)->calls += calls;
        rank->program->tables[clock].total.calls += calls;
    }
}

static struct time_row *add_to_row(struct time_table *table, sparse_amounts *amounts,
                                   uint32_t subject, double amount)
{
    struct time_row *row = time_table_row(table, subject);
    *SPARSE_TOUCH(*amounts, row - table->rows.items) += amount;
    return row;
}

struct time_row *rank_add_to_row(struct rank_state *rank, int table, uint32_t function,
                                 double amount)
{
    return add_to_row(&rank->program->tables[table], &rank->tables[table], function, amount);
}

struct time_row *rank_charge(struct rank_state *rank, const struct resolved_stack *stack,
                             enum clock_kind clock, double amount, double samples)
{
    struct model *model = rank->model;
    uint32_t charged = model->contexts.items[stack->context].charged;
    struct time_row *row = rank_add_to_row(rank, clock, model->contexts.items[charged].row, amount);
    SPARSE_TOUCH(rank->sums.contexts, stack->context)->self[clock] += amount;
    if (amount == 0)
        return row;
    row->samples += samples;
    rank->program->tables[clock].total.samples += samples;
    model->contexts.items[charged].samples[clock] += samples;
    SPARSE_TOUCH(rank->sums.contexts, charged)->exclusive[clock] += amount;
    struct time_row *line =
        add_to_row(&model->lines[clock], &rank->lines[clock], stack->user_site, amount);
    line->samples += samples;
    line->in_calls += stack->is_user_code ? 0 : amount;
    return row;
}

struct call_row *rank_add_to_calls(struct rank_state *rank, enum call_key key,
                                   const struct call_row *wanted, double seconds)
{
    struct call_tables *tables = &rank->model->calls;
    struct call_row *row = call_tables_row(tables, key, wanted);
    if (row)
        *SPARSE_TOUCH(rank->call_seconds[key], row - tables->by[key].rows.items) += seconds;
    return row;
}
