#include "reports/merge/rank_calls.h"

#include "reports/merge/call_routes.h"
#include "reports/merge/rank_breakdown.h"

/* A call, and what it was found to be. */
struct placed_call {
    const struct profile_call *call;
    struct call_kind kind;
    uint32_t function;
    uint32_t site;
    const struct resolved_stack *stack; /* its caller's; NULL if that was not recorded */
    const struct call_route *route;     /* likewise */
};

/* One thread's part of a parallel region. */
struct thread_work {
    uint32_t row; /* the region's, by site */
    uint32_t thread;
    double seconds;
};

typedef ARRAY(struct thread_work) thread_works;

static bool is_under_selected_function(struct model *model, const struct placed_call *placed)
{
    const word_list *patterns = &model->selection.functions;
    if (!patterns->count || function_matches(patterns, model_function(model, placed->function)))
        return true;
    if (placed->stack)
        return model->contexts.items[placed->stack->callees_parent].is_selected;
    uint32_t caller = model->catalog.sites.items[placed->site].function;
    bool is_caller =
        caller != NO_FUNCTION && function_matches(patterns, model_function(model, caller));
    model->calls.has_sites_only |= !is_caller;
    return is_caller;
}

static bool is_selected(struct rank_state *rank, const struct placed_call *placed)
{
    const struct selection *selection = &rank->model->selection;
    /* A count says neither when its calls were made nor in which region. */
    return !selection->regions.count && !selection->window.is_set &&
           rank_selects_thread(rank, placed->call->thread) &&
           catalog_selects_group(&rank->model->catalog, &selection->groups, placed->function) &&
           is_under_selected_function(rank->model, placed);
}

/* `wanted` lacks the function. */
static void add_to_row(struct rank_state *rank, const struct placed_call *placed, enum call_key key,
                       struct call_row wanted)
{
    const struct profile_call *call = placed->call;
    double seconds = (double)call->ns / 1e9, calls = (double)call->calls;
    wanted.function = placed->function;
    struct call_row *row = rank_add_to_calls(rank, key, &wanted, seconds);
    if (!row)
        return;
    bool is_repeat = key == BY_FILE ? !placed->kind.counts_for_file
                                    : wanted.group != placed->kind.group ||
                                          placed->kind.role == CALL_IS_INSIDE_MPI_IO;
    row->calls += calls;
    row->repeated_calls += is_repeat ? calls : 0;
    row->bytes += (double)call->bytes;
    row->live_at_peak += (double)call->live_at_peak;
    row->size_bins[call->size_bin] += call->bytes ? calls : 0;
    row->other_threads_seconds += call->thread ? seconds : 0;
    row->most_threads = MAX(row->most_threads, placed->kind.role == CALL_IS_PARALLEL_REGION);
}

static void add_to_group(struct rank_state *rank, const struct placed_call *placed,
                         enum call_group group)
{
    const struct call_route *route = placed->route;
    add_to_row(rank, placed, BY_FUNCTION, (struct call_row){.group = group});
    if (!route) {
        add_to_row(rank, placed, BY_SITE, (struct call_row){.group = group, .place = placed->site});
        return;
    }
    add_to_row(rank, placed, BY_PATH, (struct call_row){.group = group, .place = route->path});
    for (uint32_t i = 0; i < route->site_count; i++)
        add_to_row(rank, placed, BY_SITE,
                   (struct call_row){.group = group,
                                     .place = route->sites[i],
                                     .through = route->wrappers[i],
                                     .has_outer_site = i + 1 < route->site_count});
}

static void add_to_files(struct rank_state *rank, const struct placed_call *placed)
{
    struct model *model = rank->model;
    const struct profile_call *call = placed->call;
    const char *path = *call->file ? call->file : UNKNOWN_FILE_NAME;
    add_to_row(
        rank, placed, BY_FILE,
        (struct call_row){.group = CALLS_IO, .place = call_tables_file(&model->calls, path)});
    if (!placed->kind.counts_for_file && !placed->kind.ns_for_file)
        return;
    path = call->group == CALLS_MPI && !*call->file ? MPI_IO_FILES_NAME : path;
    uint32_t number = file_groups_add(&model->files, path);
    file_groups_count(&model->files, (struct known_file){number, hash_text(1, path)});
    enum io_kind kind = file_groups_kind_of(&model->files, call->name);
    SPARSE_TOUCH(rank->file_groups, number)->seconds[kind] +=
        (double)placed->kind.ns_for_file / 1e9;
    if (placed->kind.counts_for_file) {
        model->files.groups.items[number].calls[kind] += (double)call->calls;
        model->files.groups.items[number].bytes[kind] += (double)call->bytes;
    }
}

/* A call without a stack hangs under its site alone, as if the rest had been cut off. */
static uint32_t stand_in_stack(struct rank_state *rank, const struct profile_call *call)
{
    uint32_t stack = resolve_child(rank->model, 0, (struct code_place){.address = MARKER_CUT});
    return !call->module
               ? stack
               : resolve_child(rank->model, stack,
                               (struct code_place){.module = 1 + rank->modules[call->module],
                                                   .address = call->address});
}

static void add_to_call_tree(struct rank_state *rank, const struct placed_call *placed)
{
    struct model *model = rank->model;
    double amount = placed->kind.group == rank->measure.group
                        ? call_quantity_of(placed->call, rank->measure.quantity)
                        : 0;
    if (amount == 0 && !model->breakdown.is_kept)
        return;
    struct resolved_stack stack =
        placed->stack ? *placed->stack
                      : *resolved_stack_complete(model, stand_in_stack(rank, placed->call));
    stack.context = context_child(model, stack.callees_parent, placed->function);
    stack.is_user_code = false;
    context_charged(model, stack.context);
    if (model->breakdown.is_kept)
        rank_breakdown_add_call(rank, placed->call, placed->kind.group, &stack);
    if (amount == 0)
        return;
    for (int clock = placed->call->thread ? CLOCK_CPU : CLOCK_WALL; clock < CLOCK_KINDS; clock++)
        rank_charge(rank, &stack, clock, amount, 0);
}

static void add_call(struct rank_state *rank, const struct placed_call *placed)
{
    const struct profile_call *call = placed->call;
    if (placed->kind.role == CALL_IS_PARALLEL_REGION) {
        add_to_row(rank, placed, BY_SITE,
                   (struct call_row){.group = call->group, .place = placed->site});
        return;
    }
    add_to_group(rank, placed, call->group);
    if (placed->kind.group != call->group)
        add_to_group(rank, placed, placed->kind.group);
    if (placed->kind.group == CALLS_IO)
        add_to_files(rank, placed);
    if (placed->kind.role == CALL_IS_INSIDE_MPI_IO) {
        /* The tables of time have it in the row of the MPI function. */
        rank_count_calls_in_profile(rank, placed->function, (double)call->calls);
        return;
    }
    rank_count_calls(rank, placed->function, call->thread, (double)call->calls);
    add_to_call_tree(rank, placed);
}

/* The interpreter makes calls before any line of the script runs, and after the last. */
static uint32_t site_in_python(struct model *model, const struct resolved_stack *stack)
{
    if (stack->python.innermost && stack->user_site)
        return stack->user_site;
    const char *name = stack->python.is_importing ? IMPORTS_NAME : INTERPRETER_NAME;
    uint32_t row = catalog_bracket_row(&model->catalog, name, GROUP_PYTHON);
    return catalog_site_like(&model->catalog, (struct site){.function = row});
}

static struct placed_call place_call(struct rank_state *rank, const struct profile_call *call,
                                     struct call_kind kind)
{
    struct catalog *catalog = &rank->model->catalog;
    struct placed_call placed = {.call = call, .kind = kind};
    if (call->module)
        placed.site = catalog_site(catalog, rank->modules[call->module], call->address);
    placed.function = catalog_wrapped_function(
        catalog, kind.role == CALL_IS_PARALLEL_WORK ? PARALLEL_REGION_NAME : call->name,
        call->group);
    if (call->node) {
        placed.stack = rank_stack_at(rank, call->node);
        if (placed.stack->python.innermost ||
            rank->model->contexts.items[placed.stack->callees_parent].is_interpreters)
            placed.site = site_in_python(rank->model, placed.stack);
        else if (!call->module)
            placed.site = placed.stack->user_site;
        placed.route = call_route_of(rank, call, kind.group, placed.site, placed.function);
        placed.site = placed.route->sites[0];
    }
    return placed;
}

static struct thread_work work_of(struct rank_state *rank, const struct placed_call *placed)
{
    struct call_row region = {
        .group = CALLS_OMP, .function = placed->function, .place = placed->site};
    const struct call_row *row = rank_add_to_calls(rank, BY_SITE, &region, 0);
    return (struct thread_work){row - rank->model->calls.by[BY_SITE].rows.items,
                                placed->call->thread, (double)placed->call->ns / 1e9};
}

static int compare_work(const void *left, const void *right)
{
    const struct thread_work *a = left, *b = right;
    return a->row != b->row ? COMPARE(a->row, b->row) : COMPARE(a->thread, b->thread);
}

static void add_parallel_work(struct rank_state *rank, thread_works works)
{
    ARRAY_SORT(works, compare_work);
    for (size_t at = 0; at < works.count;) {
        uint32_t number = works.items[at].row;
        double sum = 0, busiest = 0, threads = 0, own = 0;
        for (size_t first = at; at < works.count && works.items[at].row == number; at++) {
            bool is_next_thread =
                at == first || works.items[at].thread != works.items[at - 1].thread;
            own = (is_next_thread ? 0 : own) + works.items[at].seconds;
            threads += is_next_thread;
            sum += works.items[at].seconds;
            busiest = MAX(busiest, own);
        }
        struct call_row *row = &rank->model->calls.by[BY_SITE].rows.items[number];
        row->busiest_thread += busiest;
        row->mean_thread += sum / MAX(threads, 1);
        row->most_threads = MAX(row->most_threads, threads);
    }
}

static void spread_times(struct rank_state *rank)
{
    struct model *model = rank->model;
    const rank_list *ranks = &model->overview.ranks;
    for (int key = 0; key < CALL_KEYS; key++) {
        SPARSE_EACH (row, rank->call_seconds[key])
            spread_add(&model->calls.by[key].rows.items[*row].time, ranks,
                       rank->call_seconds[key].items[*row]);
        SPARSE_CLEAR(rank->call_seconds[key]);
    }
    SPARSE_EACH (number, rank->file_groups) {
        struct file_group *group = &model->files.groups.items[*number];
        const double *seconds = rank->file_groups.items[*number].seconds;
        double all = 0;
        for (int kind = 0; kind < IO_KINDS; kind++) {
            spread_add(&group->time[kind], ranks, seconds[kind]);
            all += seconds[kind];
        }
        spread_add(&group->all_time, ranks, all);
        group->ranks++;
    }
    SPARSE_CLEAR(rank->file_groups);
}

void rank_calls_add(struct rank_state *rank, const struct call_kind *kinds)
{
    thread_works works = {0};
    ARRAY_EACH (call, rank->profile->calls) {
        struct placed_call placed =
            place_call(rank, call, kinds[call - rank->profile->calls.items]);
        if (!is_selected(rank, &placed))
            continue;
        if (placed.kind.role == CALL_IS_PARALLEL_WORK)
            *ARRAY_ADD(works) = work_of(rank, &placed);
        else
            add_call(rank, &placed);
    }
    add_parallel_work(rank, works);
    free(works.items);
    spread_times(rank);
}
