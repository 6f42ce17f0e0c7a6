#include "reports/merge/rank_cells.h"

#include "reports/merge/rank_activities.h"
#include "reports/merge/rank_breakdown.h"
#include "reports/merge/rank_devices.h"
#include "reports/merge/rank_libraries.h"
#include "reports/merge/rank_loops.h"
#include "reports/merge/rank_python.h"

/* Less unsampled time than this is the ends of threads' lives, and no work that was missed. */
static const double LEAST_UNSAMPLED_SECONDS = 0.1;

/* A cell, and what it was found to be. */
struct placed_cell {
    const struct profile_cell *cell;
    struct resolved_stack *stack;
    struct thread_use *thread;
    struct context *charged;
    unsigned group; /* of the charged function */
    double seconds; /* if it is a time */
};

static bool ends_in(const struct placed_cell *placed, enum marker marker)
{
    return !placed->stack->caller.module && placed->stack->caller.address == marker;
}

/* Whether it is more than a wrapper does on the way to a counted call. */
static bool is_computing(const struct model *model, unsigned group)
{
    return group == GROUP_USER || group == GROUP_PYTHON ||
           (group > GROUP_IO && strcmp(model->catalog.groups->names.items[group], "STRING") != 0);
}

/* How a run used its cores is a fact that no filter changes. */
static void count_use_of_cores(struct rank_state *rank, const struct placed_cell *placed)
{
    struct thread_use *use = placed->thread;
    if (use->class == MAIN_THREAD && ends_in(placed, MARKER_WAITING_FOR_CORE))
        rank->waiting_for_core += placed->seconds;
    if (placed->cell->metric == METRIC_OFF_CPU)
        return;
    if (use->class == OTHER_THREAD && !placed->cell->samples)
        rank->unsampled_others_cpu += placed->seconds;
    placed->charged->computing_seconds +=
        is_computing(rank->model, placed->group) ? placed->seconds : 0;
    use->all += placed->seconds;
    use->useful += placed->group == GROUP_OMP ? 0 : placed->seconds;
    use->is_in_team |= placed->stack->is_in_parallel_region || placed->group == GROUP_OMP;
}

static void count_for_thread(struct rank_state *rank, const struct placed_cell *placed)
{
    struct thread_table *threads = &rank->model->threads;
    uint32_t number = placed->thread->identity.number, function = placed->charged->row;
    struct thread_row *row = &threads->rows.items[number];
    if (placed->cell->metric >= METRIC_OFF_CPU) {
        row->waiting += placed->seconds;
        placed->thread->selected_waiting += placed->seconds;
        if (placed->thread->class == OTHER_THREAD) {
            *SPARSE_TOUCH(rank->function_waits, function) += placed->seconds;
            SPARSE_TOUCH(rank->thread_cpu, number);
        }
        return;
    }
    *SPARSE_TOUCH(rank->thread_cpu, number) += placed->seconds;
    placed->thread->selected_cpu += placed->seconds;
    row->kernel += placed->cell->metric == METRIC_KERNEL ? placed->seconds : 0;
    row->openmp += placed->group == GROUP_OMP ? placed->seconds : 0;
    thread_table_function(threads, number, function)->seconds += placed->seconds;
}

/* Counted calls have no time axis, so in a window samples stand in for them. */
static void count_sampled_call(struct rank_state *rank, const struct placed_cell *placed)
{
    static const struct {
        unsigned of_function;
        enum call_group of_calls;
    } groups[] = {{GROUP_OMP, CALLS_OMP},
                  {GROUP_PTHREAD, CALLS_PTHREAD},
                  {GROUP_IO, CALLS_IO},
                  {GROUP_HEAP, CALLS_HEAP}};
    TABLE_EACH (group, groups)
        if (placed->group == group->of_function)
            rank_add_to_calls(rank, BY_SAMPLED_SITE,
                              &(struct call_row){.group = group->of_calls,
                                                 .function = placed->charged->function,
                                                 .place = placed->stack->user_site},
                              placed->seconds);
}

static void add_periods(struct period_sums *sums, const struct profile_cell *cell, double amount)
{
    if (cell->samples)
        period_sums_add(sums, amount, cell->mean_period, cell->mean_rate);
}

/* The time of either clock, which the model keeps whatever its measure. */
static void count_time(struct rank_state *rank, const struct placed_cell *placed)
{
    struct model *model = rank->model;
    const struct resolved_stack *stack = placed->stack;
    const struct context *context = &model->contexts.items[stack->context];
    double samples = (double)placed->cell->samples;
    bool is_main = placed->thread->class == MAIN_THREAD;
    if (is_main && stack->mpi_call != NO_FUNCTION)
        rank_add_to_calls(rank, BY_SAMPLED_SITE,
                          &(struct call_row){.group = CALLS_MPI,
                                             .function = stack->mpi_call,
                                             .place = stack->user_site},
                          placed->seconds);
    else if (is_main && model->selection.window.is_set)
        count_sampled_call(rank, placed);
    if (!is_main && samples > 0)
        rank->program->other_threads_cpu += placed->seconds;
    if (is_main && !stack->is_in_parallel_region && placed->group != GROUP_OMP && samples > 0)
        model_profile_of(model, placed->charged->row)->serial_seconds += placed->seconds;
    model_profile_of(model, context->function)->samples += samples;
    model->regions.nodes.items[rank->regions[placed->cell->region]].samples += samples;
    model->samples += samples;
    add_periods(&model->periods, placed->cell, placed->seconds);
    model->cut_samples += context->is_cut ? samples : 0;
}

static void count_at_address(struct model *model, struct resolved_stack *stack,
                             enum clock_kind clock, double amount, double samples)
{
    if (!stack->caller.module || stack->context != stack->callees_parent)
        return;
    if (!stack->address_number)
        stack->address_number =
            1 + (model_address_at(model, stack->caller.module - 1, stack->caller.address) -
                 model->addresses.items);
    struct sampled_address *address = &model->addresses.items[stack->address_number - 1];
    address->amounts[clock] += amount;
    address->samples[clock] += samples;
}

static void count_on_clock(struct rank_state *rank, const struct placed_cell *placed,
                           enum clock_kind clock, double amount)
{
    const struct profile_cell *cell = placed->cell;
    struct time_row *row = rank_charge(rank, placed->stack, clock, amount, (double)cell->samples);
    add_periods(&row->periods, cell, amount);
    add_periods(&rank->program->tables[clock].total.periods, cell, amount);
    rank_libraries_count(rank, placed->stack, clock, amount);
    if (amount != 0)
        count_at_address(rank->model, placed->stack, clock, amount, (double)cell->samples);
    rank_loops_count(rank, placed->stack, clock, cell->metric, amount);
    if (!profile_metric_is_counter(rank->profile, cell->metric))
        return;
    unsigned counter = cell->metric - METRIC_FIRST_COUNTER;
    rank_count_events(rank, row->events, counter, (double)cell->weight);
    rank_count_events(rank, rank->program->tables[clock].total.events, counter,
                      (double)cell->weight);
    if (clock == CLOCK_WALL)
        rank_count_events(rank, rank->main_events, counter, (double)cell->weight);
}

static void note_region_sample(struct rank_state *rank, const struct placed_cell *placed,
                               double amount)
{
    const struct profile_cell *cell = placed->cell;
    uint32_t thread = placed->thread->class == MAIN_THREAD
                          ? 0
                          : 1 + rank->profile->threads.items[cell->thread].order;
    if (amount != 0)
        *ARRAY_ADD(rank->region_samples) =
            (struct region_sample){rank->regions[cell->region], thread, amount};
}

static void count_selected(struct rank_state *rank, const struct placed_cell *placed, bool is_time)
{
    struct model *model = rank->model;
    const struct profile_cell *cell = placed->cell;
    enum thread_class class = placed->thread->class;
    bool is_wait = cell->metric == METRIC_OFF_CPU;
    bool is_counter = profile_metric_is_counter(rank->profile, cell->metric);
    bool is_others_wait = rank->waiting_metric && cell->metric == rank->waiting_metric;
    if (model->breakdown.is_kept)
        rank_breakdown_add_cell(rank, cell, placed->stack);
    if (!is_time)
        rank_devices_add_cell(rank, cell, placed->stack);
    if (is_time || is_others_wait)
        count_for_thread(rank, placed);
    if (is_time || is_others_wait)
        rank_python_add_time(rank, cell, placed->stack);
    if (is_time && (class == MAIN_THREAD || !is_wait))
        count_time(rank, placed);
    if (is_counter)
        rank_count_events(
            rank,
            model_profile_of(model, model->contexts.items[placed->stack->context].function)->events,
            cell->metric - METRIC_FIRST_COUNTER, (double)cell->weight);
    double amount = measure_rule_amount(&rank->measure, class, cell->metric, (double)cell->weight);
    /* A region's time is its threads' wall time. */
    if (model->regions.are_sampled)
        note_region_sample(rank, placed,
                           is_others_wait && !model->selection.metric ? placed->seconds : amount);
    if (!is_time && !is_counter && amount == 0)
        return;
    if (class == MAIN_THREAD)
        count_on_clock(rank, placed, CLOCK_WALL, amount);
    /* A wait is no CPU time, but it can be the measure in time's place. */
    if (!is_wait || (model->selection.metric && amount != 0))
        count_on_clock(rank, placed, CLOCK_CPU, amount);
}

static void count_cell(struct rank_state *rank, const struct profile_cell *cell)
{
    struct model *model = rank->model;
    struct placed_cell placed = {cell, rank_stack_at(rank, cell->node), &rank->uses[cell->thread],
                                 .seconds = (double)cell->weight / 1e9};
    const struct context *context = &model->contexts.items[placed.stack->context];
    placed.charged = &model->contexts.items[context->charged];
    placed.group = model_function(model, placed.charged->row)->group;
    bool is_time = cell->metric < METRIC_FIRST_COUNTER && placed.thread->class != DEVICE_STREAM;
    rank_activities_note(rank, cell, placed.stack);
    rank_loops_locate(model, placed.stack);
    if (placed.thread->class == DEVICE_STREAM)
        rank_devices_locate(rank, cell->node, placed.stack);
    if (is_time)
        count_use_of_cores(rank, &placed);
    if (is_time || (rank->waiting_metric && cell->metric == rank->waiting_metric))
        rank_contention_add(rank, cell, placed.stack);
    *ARRAY_ADD(rank->charged_functions) = placed.charged->row;
    if (context->is_selected && placed.thread->is_selected &&
        model->regions.nodes.items[rank->regions[cell->region]].is_selected &&
        catalog_selects_group(&model->catalog, &model->selection.groups, placed.charged->row))
        count_selected(rank, &placed, is_time);
}

void rank_cells_add(struct rank_state *rank)
{
    struct model *model = rank->model;
    const rank_list *ranks = &model->overview.ranks;
    rank->waiting_for_core = rank->unsampled_others_cpu = 0;
    rank->charged_functions.count = 0;
    ARRAY_EACH (cell, rank->profile->cells)
        count_cell(rank, cell);
    rank_loops_end(rank);
    spread_add(&model->waiting_for_core, ranks, rank->waiting_for_core);
    if (rank->unsampled_others_cpu >= LEAST_UNSAMPLED_SECONDS) {
        model->unsampled_others_cpu += rank->unsampled_others_cpu;
        if (!selection_filters_stacks(&model->selection))
            rank->program->other_threads_cpu += rank->unsampled_others_cpu;
    }
    SPARSE_EACH (number, rank->thread_cpu) {
        struct thread_row *row = &model->threads.rows.items[*number];
        spread_add(&row->cpu, ranks, rank->thread_cpu.items[*number]);
        row->ranks++;
    }
    SPARSE_EACH (function, rank->function_waits) {
        struct function_profile *profile = model_profile_of(model, *function);
        profile->is_listed = true;
        spread_add(&profile->waiting, ranks, rank->function_waits.items[*function]);
    }
    SPARSE_CLEAR(rank->thread_cpu);
    SPARSE_CLEAR(rank->function_waits);
}
