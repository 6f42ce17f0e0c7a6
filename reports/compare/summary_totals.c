#include "reports/compare/summary_totals.h"

#include "format/profile.h"

/* The kernel divides CPU time into user and kernel time by what it finds at its ticks. */
static const double USUAL_TICK = 0.004;

static void add_total(struct run_summary *summary, struct run_total total)
{
    const char *name = total.quantity.name;
    total.quantity.is_exact &= repeats_exactly(name, total.quantity.unit);
    /* Nor does a peak of memory repeat, however exactly it is known. */
    total.quantity.is_exact &= !total.is_scalar || total.quantity.unit != MEASURED_IN_BYTES;
    if (strcmp(name, "user") == 0 || strcmp(name, "kernel") == 0)
        total.chance_weight = USUAL_TICK / summary->ranks;
    if (total.quantity.unit == MEASURED_IN_COUNTS && !total.quantity.is_exact)
        total.chance_weight = total.is_scalar ? 1 : 1 / summary->ranks;
    if (!run_summary_total(summary, name))
        run_summary_add_total(summary, total);
}

static enum measure_unit unit_of(const struct record *metric)
{
    const char *name = record_text(metric, "unit");
    for (enum measure_unit unit = 0; unit < MEASURE_UNITS; unit++)
        if (strcmp(name, measure_unit_name(unit)) == 0)
            return unit;
    return MEASURED_IN_COUNTS; /* of a unit that a later release brought */
}

static void read_metric(const struct record *metric, void *context)
{
    struct run_summary *summary = context;
    /* That says nothing of the run. */
    if (strcmp(record_text(metric, "name"), NODE_MEMORY_NAME) == 0)
        return;
    struct run_total total = {{record_text(metric, "name"), record_text(metric, "label"),
                               unit_of(metric), record_flag(metric, "exact")},
                              0,
                              .is_scalar = record_flag(metric, "scalar")};
    total.amount = record_spread(metric, "total", total.is_scalar ? SPREAD_MAX : SPREAD_MEAN);
    double samples = record_has(metric, "samples") ? record_number(metric, "samples") : 0;
    total.sample_weight = samples > 0 && !total.quantity.is_exact ? total.amount / samples : 0;
    add_total(summary, total);
}

/* The rest of this file is for reports from before the list of metrics. */

static void add_cpu_time(const struct record *function, void *sum)
{
    *(double *)sum += record_spread(function, "cpu_self", SPREAD_SUM);
}

static void read_event(const struct record *event, void *context)
{
    struct run_summary *summary = context;
    const char *name = record_text(event, "name");
    if (record_has(event, "total"))
        add_total(summary,
                  (struct run_total){{name, name, MEASURED_IN_COUNTS, false},
                                     .amount = record_number(event, "total") / summary->ranks});
}

struct call_sums {
    double calls;
    double bytes;
    double seconds;
};

static void add_calls(const struct record *call, void *context)
{
    struct call_sums *sums = context;
    sums->calls += record_number(call, "calls");
    sums->bytes += record_number(call, "bytes");
    sums->seconds += record_has(call, "time") ? record_spread(call, "time", SPREAD_SUM) : 0;
}

static void read_group(struct run_summary *summary, struct report_source *source, const char *group)
{
    struct call_sums sums = {0};
    AUTO_FREE char *key = concat(group, ".functions", NULL);
    if (!source_has(source, key))
        return;
    source_each(source, key, add_calls, &sums);
    const struct {
        const char *suffix;
        enum measure_unit unit;
        double sum;
    } amounts[] = {{"calls", MEASURED_IN_COUNTS, sums.calls},
                   {"time", MEASURED_IN_SECONDS, sums.seconds},
                   {"bytes", MEASURED_IN_BYTES, sums.bytes}};
    TABLE_EACH (amount, amounts) {
        AUTO_FREE char *name = concat(group, "_", amount->suffix, NULL);
        if (amount->sum != 0 || amount == amounts)
            add_total(summary, (struct run_total){{name, name, amount->unit, true},
                                                  .amount = amount->sum / summary->ranks});
    }
}

static void read_scalar(struct run_summary *summary, struct record object, const char *key,
                        struct quantity quantity)
{
    if (record_has(&object, key))
        add_total(summary, (struct run_total){quantity, record_spread(&object, key, SPREAD_MAX),
                                              .is_scalar = true});
}

static void read_older_totals(struct run_summary *summary, struct report_source *source)
{
    struct record run = source_object(source, "run");
    /* What a filter left does not add up to the whole run. */
    bool has_all_parts = !record_has(&run, "filter");
    if (has_all_parts) {
        double seconds = 0;
        source_each(source, "functions", add_cpu_time, &seconds);
        add_total(summary, (struct run_total){cpu_time, .amount = seconds / summary->ranks});
    }
    source_each(source, "events", read_event, summary);
    for (int group = 0; group < CALL_GROUP_COUNT && has_all_parts; group++)
        read_group(summary, source, call_group_name(group));
    read_scalar(summary, run, "peak_memory_bytes",
                (struct quantity){PEAK_MEMORY_NAME, "peak memory", MEASURED_IN_BYTES, false});
    read_scalar(summary, source_object(source, "heap"), "peak_bytes",
                (struct quantity){HEAP_PEAK_SCALAR, "peak of the heap", MEASURED_IN_BYTES, false});
    read_scalar(summary, run, "threads",
                (struct quantity){THREADS_SCALAR, "threads", MEASURED_IN_COUNTS, true});
}

void summary_read_totals(struct run_summary *summary, struct report_source *source)
{
    source_each(source, "metrics", read_metric, summary);
    if (summary->totals.count == 1)
        read_older_totals(summary, source);
}
