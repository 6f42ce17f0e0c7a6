#include "reports/merge/rank_measures.h"

#include "reports/merge/call_kinds.h"
#include "reports/merge/rank_state.h"

enum {
    MAIN = 1 << MAIN_THREAD,
    DEVICES = 1 << DEVICE_STREAM,
    HOST = MAIN | 1 << OTHER_THREAD,
};

/* The measures that are sums of the three times. */
static const struct {
    const char *name;
    const char *label;
    unsigned classes;
    enum metric first;
    enum metric last;
} time_measures[] = {
    {TIME_MEASURE, "wall time", MAIN, METRIC_USER, METRIC_OFF_CPU},
    {CPU_MEASURE, "CPU time", HOST, METRIC_USER, METRIC_KERNEL},
    {DEVICE_TIME_MEASURE, "time on devices", DEVICES, METRIC_USER, METRIC_KERNEL},
};

static const struct {
    const char *name;
    const char *label;
    enum call_group group;
    enum call_quantity quantity;
} call_measures[] = {
    {"mpi_calls", "MPI calls", CALLS_MPI, OF_CALLS},
    {"mpi_time", "time in MPI calls", CALLS_MPI, OF_SECONDS},
    {"mpi_bytes", "bytes of MPI calls", CALLS_MPI, OF_BYTES},
    {"omp_calls", "OpenMP waits", CALLS_OMP, OF_CALLS},
    {"omp_time", "time in OpenMP waits", CALLS_OMP, OF_SECONDS},
    {"pthread_calls", "pthread calls", CALLS_PTHREAD, OF_CALLS},
    {"pthread_time", "time in pthread calls", CALLS_PTHREAD, OF_SECONDS},
    {"io_calls", "I/O calls", CALLS_IO, OF_CALLS},
    {"io_time", "time in I/O calls", CALLS_IO, OF_SECONDS},
    {"io_bytes", "bytes of I/O calls", CALLS_IO, OF_BYTES},
    {"heap_calls", "heap calls", CALLS_HEAP, OF_CALLS},
    {"heap_bytes", "bytes allocated", CALLS_HEAP, OF_BYTES},
    {"heap_live", "bytes live at the heap's peak", CALLS_HEAP, OF_LIVE_BYTES},
};

/* The sums of one metric's cells. */
struct metric_total {
    double weights[THREAD_CLASSES];
    double samples[THREAD_CLASSES];
};

enum thread_class thread_class_of(const struct profile_thread *thread)
{
    return thread->flags & THREAD_MAIN     ? MAIN_THREAD
           : thread->flags & THREAD_STREAM ? DEVICE_STREAM
                                           : OTHER_THREAD;
}

double call_quantity_of(const struct profile_call *call, enum call_quantity quantity)
{
    const double values[CALL_QUANTITIES] = {[OF_CALLS] = (double)call->calls,
                                            [OF_SECONDS] = (double)call->ns / 1e9,
                                            [OF_BYTES] = (double)call->bytes,
                                            [OF_LIVE_BYTES] = (double)call->live_at_peak};
    return values[quantity];
}

/* `like` has the rank's total and samples. */
static void add_measure(struct rank_state *rank, const struct measure *like,
                        const struct measure_rule *rule)
{
    struct overview *overview = &rank->model->overview;
    struct measure *measure = measures_row(&overview->measures, like);
    if (!measure)
        return;
    measure->ranks++;
    measure->samples += like->samples;
    spread_add(&measure->total, &overview->ranks, like->total.sum);
    if (rule)
        *ARRAY_ADD(rank->rules) = (struct numbered_rule){measure - overview->measures.items, *rule};
    const char *wanted = rank->model->selection.metric;
    if (wanted && rank->measure.weight_per_unit == 0 && rule && strcasecmp(wanted, like->name) == 0)
        rank->measure = *rule;
}

static struct measure sampled_total(const struct metric_total *totals,
                                    const struct measure_rule *rule, struct measure like)
{
    for (uint32_t metric = rule->first_metric; metric < rule->first_metric + rule->metric_count;
         metric++)
        for (enum thread_class class = 0; class < THREAD_CLASSES; class ++) {
            double amount = measure_rule_amount(rule, class, metric, totals[metric].weights[class]);
            like.total.sum += amount;
            like.samples += amount != 0 ? totals[metric].samples[class] : 0;
        }
    return like;
}

static struct measure_rule plain_sum(unsigned classes, uint32_t first, uint32_t last,
                                     double weight_per_unit)
{
    return (struct measure_rule){
        classes, first, last - first + 1, {1, 1, 1}, .weight_per_unit = weight_per_unit};
}

static void add_times(struct rank_state *rank, const struct metric_total *totals)
{
    TABLE_EACH (time, time_measures) {
        struct measure_rule rule = plain_sum(time->classes, time->first, time->last, 1e9);
        struct measure total =
            sampled_total(totals, &rule,
                          (struct measure){.name = (char *)time->name,
                                           .label = (char *)time->label,
                                           .is_exact = time->classes == DEVICES});
        if ((time->classes & MAIN) || total.total.sum > 0)
            add_measure(rank, &total, &rule);
    }
    /* A model in time has the other threads' time too, on its CPU clock. */
    if (!rank->model->selection.metric)
        rank->measure = plain_sum(HOST, METRIC_USER, METRIC_OFF_CPU, 1e9);
}

static void add_events(struct rank_state *rank, const struct metric_total *totals)
{
    const struct overview *overview = &rank->model->overview;
    for (size_t event = 0; event < overview->events.count; event++) {
        struct measure_rule rule = {HOST, METRIC_FIRST_COUNTER, rank->profile->counter_count,
                                    .weight_per_unit = 1, .event = (int)event + 1};
        bool is_counted = false;
        for (unsigned counter = 0; counter < MAX_COUNTERS; counter++)
            is_counted |= (rule.factors[counter] = rank->factors[counter][event]) != 0;
        char *name = overview->events.items[event].name;
        struct measure total =
            sampled_total(totals, &rule, (struct measure){name, name, .unit = MEASURED_IN_COUNTS});
        if (is_counted)
            add_measure(rank, &total, &rule);
    }
}

static void add_metric(struct rank_state *rank, const struct metric_total *totals, uint32_t index)
{
    const struct profile_metric *metric = &rank->profile->metrics.items[index];
    bool is_time = strcmp(metric->unit, UNIT_NS) == 0;
    enum measure_unit unit = is_time                                 ? MEASURED_IN_SECONDS
                             : strcmp(metric->unit, UNIT_BYTES) == 0 ? MEASURED_IN_BYTES
                                                                     : MEASURED_IN_COUNTS;
    AUTO_FREE char *with_unit = unit == MEASURED_IN_COUNTS && *metric->unit
                                    ? formatted("%s (%s)", metric->label, metric->unit)
                                    : NULL;
    struct measure total = {metric->name, with_unit ? with_unit : metric->label, .unit = unit};
    struct measure_rule rule = plain_sum(index < METRIC_FIRST_COUNTER ? HOST : HOST | DEVICES,
                                         index, index, is_time ? 1e9 : 1);
    total = sampled_total(totals, &rule, total);
    total.is_exact = strcmp(metric->name, DEVICE_CALLS_NAME) == 0 ||
                     strcmp(metric->name, DEVICE_BYTES_NAME) == 0;
    if (metric->scope == SCOPE_RANK) {
        total.is_scalar = total.is_exact = true;
        total.is_of_whole_run = !metric->by_epoch;
        total.total.sum = (double)metric->value / rule.weight_per_unit;
    }
    add_measure(rank, &total, total.is_scalar ? NULL : &rule);
}

static void add_calls(struct rank_state *rank, const struct call_kind *kinds)
{
    static const enum measure_unit units[CALL_QUANTITIES] = {[OF_CALLS] = MEASURED_IN_COUNTS,
                                                             [OF_SECONDS] = MEASURED_IN_SECONDS,
                                                             [OF_BYTES] = MEASURED_IN_BYTES,
                                                             [OF_LIVE_BYTES] = MEASURED_IN_BYTES};
    double totals[CALL_GROUP_COUNT][CALL_QUANTITIES] = {{0}};
    unsigned groups = call_groups_of(rank->profile->facts);
    ARRAY_EACH (call, rank->profile->calls) {
        const struct call_kind *kind = &kinds[call - rank->profile->calls.items];
        groups |= 1U << kind->group;
        for (int quantity = 0; kind->role == CALL_IS_MEASURED && quantity < CALL_QUANTITIES;
             quantity++)
            totals[kind->group][quantity] += call_quantity_of(call, quantity);
    }
    TABLE_EACH (row, call_measures)
        if (groups >> row->group & 1)
            add_measure(rank,
                        &(struct measure){(char *)row->name, (char *)row->label,
                                          units[row->quantity], .is_exact = true,
                                          .is_of_whole_run = true,
                                          .total.sum = totals[row->group][row->quantity]},
                        &(struct measure_rule){
                            .weight_per_unit = 1, .group = row->group, .quantity = row->quantity});
}

void rank_measures_add(struct rank_state *rank, const struct call_kind *kinds)
{
    const struct profile *profile = rank->profile;
    AUTO_FREE struct metric_total *totals =
        xcalloc(MAX(profile->metrics.count, METRIC_COUNT), sizeof *totals);
    ARRAY_EACH (cell, profile->cells) {
        enum thread_class class = rank->uses[cell->thread].class;
        totals[cell->metric].weights[class] += (double)cell->weight;
        totals[cell->metric].samples[class] += (double)cell->samples;
    }
    rank->measure = (struct measure_rule){0};
    rank->rules.count = 0;
    add_times(rank, totals);
    add_events(rank, totals);
    if (!rank->model->selection.window.is_set)
        add_calls(rank, kinds);
    /* Files have this one as 0 where it was not measured. */
    const struct profile_metric *unmeasured = call_groups_of(profile->facts) >> CALLS_HEAP & 1
                                                  ? NULL
                                                  : profile_find_metric(profile, HEAP_PEAK_SCALAR);
    for (uint32_t metric = 0; metric < profile->metrics.count; metric++)
        if (!profile_metric_is_counter(profile, metric) &&
            &profile->metrics.items[metric] != unmeasured)
            add_metric(rank, totals, metric);
}
