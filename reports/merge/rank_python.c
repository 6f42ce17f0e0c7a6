#include "reports/merge/rank_python.h"

/* Of the busiest thread's CPU time. An idle thread of OpenBLAS spins for a moment as it starts. */
static const double LEAST_BLAS_SHARE = 0.2;

static bool is_on_cpu(const struct profile_cell *cell)
{
    return cell->metric < METRIC_OFF_CPU;
}

static enum python_state state_of(const struct model *model, const struct profile_cell *cell,
                                  const struct resolved_stack *stack)
{
    const struct context *context = &model->contexts.items[stack->context];
    const struct function *function = model_function(model, context->function);
    if (is_on_cpu(cell))
        return context->has_python && !stack->python.is_native ? IN_INTERPRETER : IN_NATIVE_CODE;
    return function_is_row(function, WAITING_FOR_GIL_NAME)    ? WAITING_FOR_GIL
           : function_is_row(function, WAITING_FOR_CORE_NAME) ? WAITING_FOR_CORE
                                                              : BLOCKED_OTHERWISE;
}

static struct python_time place_of(struct model *model, const struct resolved_stack *stack)
{
    const struct python_trail *trail = &stack->python;
    uint32_t charged = model->contexts.items[model->contexts.items[stack->context].charged].row;
    if (!trail->innermost || function_is_row(model_function(model, charged), PRUN_NAME))
        return (struct python_time){
            .site = catalog_site_like(&model->catalog, (struct site){.function = charged})};
    if (model->selection.keeps_leaves)
        return (struct python_time){.site = trail->innermost};
    bool is_import = trail->is_importing && stack->mpi_call == NO_FUNCTION;
    return (struct python_time){
        .site = trail->line, .module = is_import ? trail->module : 0, .is_import = is_import};
}

void rank_python_add_time(struct rank_state *rank, const struct profile_cell *cell,
                          const struct resolved_stack *stack)
{
    if (!rank->has_python)
        return;
    bool is_main = rank->uses[cell->thread].class == MAIN_THREAD;
    enum python_state state = state_of(rank->model, cell, stack);
    /* The idle helpers of libraries would be most of the total. */
    if (!is_main && !stack->python.innermost && state == BLOCKED_OTHERWISE)
        return;
    struct python_time place = place_of(rank->model, stack);
    struct python_time *time = python_time_like(&rank->model->python, &place);
    (is_main ? time->main_thread : time->other_threads)[state] += (double)cell->weight / 1e9;
}

void rank_contention_add(struct rank_state *rank, const struct profile_cell *cell,
                         const struct resolved_stack *stack)
{
    const struct model *model = rank->model;
    struct thread_contention *thread = &rank->uses[cell->thread].contention;
    double seconds = (double)cell->weight / 1e9;
    if (!is_on_cpu(cell)) {
        enum python_state state = state_of(model, cell, stack);
        thread->waiting_for_gil += state == WAITING_FOR_GIL ? seconds : 0;
        thread->waiting_for_core += state == WAITING_FOR_CORE ? seconds : 0;
        return;
    }
    uint32_t charged = model->contexts.items[stack->context].charged;
    unsigned group = model_function(model, model->contexts.items[charged].function)->group;
    /* The threads of the program's own parallel regions are not the library's. */
    if ((group != GROUP_BLAS && group != GROUP_LAPACK) || stack->is_in_parallel_region)
        return;
    thread->in_blas += seconds;
    thread->calls_blas |= stack->user_site != 0;
}

/* N threads that each compute for T, one at a time, wait for (N - 1) T each, and side by side they
 * would end that much sooner. Each has a part in this by the share of its time that it computes, so
 * a thread that only wakes now and then adds nothing. Each process has its own GIL. */
static double lost_to_gil(const struct rank_state *rank)
{
    ARRAY(double) by_process = {0};
    struct map numbers = {0};
    double most = 0;
    ARRAY_EACH (thread, rank->profile->threads) {
        const struct thread_use *use = &rank->uses[thread - rank->profile->threads.items];
        double waiting = use->contention.waiting_for_gil;
        if (waiting <= 0)
            continue;
        uint32_t *number = map_at(&numbers, thread->pid, 0);
        double *lost = ARRAY_NUMBERED(by_process, number, 0);
        *lost += waiting * use->all / (waiting + use->all);
        most = MAX(most, *lost);
    }
    map_free(&numbers);
    free(by_process.items);
    return most;
}

struct contention rank_contention(const struct rank_state *rank)
{
    struct contention sums = {.lost_to_gil = (float)lost_to_gil(rank)};
    const struct thread_use *end = rank->uses + rank->profile->threads.count;
    double busiest = 0;
    for (const struct thread_use *use = rank->uses; use < end; use++)
        busiest = MAX(busiest, use->all);
    for (const struct thread_use *use = rank->uses; use < end; use++) {
        unsigned flags = rank->profile->threads.items[use - rank->uses].flags;
        if ((flags & THREAD_POOL) || use->contention.in_blas <= LEAST_BLAS_SHARE * busiest)
            continue;
        /* An OpenMP worker has the stack of the thread that it works for. */
        bool is_worker = !(flags & (THREAD_MAIN | THREAD_LEADER)) &&
                         (use->is_in_team || !use->contention.calls_blas);
        sums.blas_threads++;
        sums.blas_workers += is_worker ? 1 : 0;
        sums.blas_queued += (float)use->contention.waiting_for_core;
    }
    sums.blas_queued /= MAX(sums.blas_threads, 1);
    return sums;
}
