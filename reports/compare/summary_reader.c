#include "reports/compare/summary_reader.h"

#include "reports/analysis/efficiency_columns.h"
#include "reports/compare/summary_totals.h"
#include "reports/model/catalog.h"

static const double USUAL_FREQUENCY = 250;

/* What the list of functions says about the run as a whole. */
struct function_sums {
    double main_seconds;
    double sampled_seconds;
    double samples;
    double waiting_for_core;
};

static void add_function_sums(const struct record *function, void *context)
{
    struct function_sums *sums = context;
    double self = record_spread(function, "self", SPREAD_MEAN);
    sums->main_seconds += self;
    if (strcmp(record_text(function, "name"), WAITING_FOR_CORE_NAME) == 0)
        sums->waiting_for_core += self;
    if (!record_has(function, "samples") || !record_has(function, "cpu_self"))
        return;
    double samples = record_number(function, "samples");
    double seconds = record_spread(function, "cpu_self", SPREAD_SUM);
    if (samples > 0 && seconds > 0) {
        sums->sampled_seconds += seconds;
        sums->samples += samples;
    }
}

const char *source_metric(struct report_source *source)
{
    struct record run = source_object(source, "run");
    const char *name = record_optional_text(&run, "metric");
    return name ? name : TIME_MEASURE;
}

bool source_is_in_time(struct report_source *source)
{
    return strcmp(source_metric(source), TIME_MEASURE) == 0;
}

static double sampling_period(struct report_source *source, const struct function_sums *sums)
{
    if (sums->samples > 0 && source_is_in_time(source))
        return sums->sampled_seconds / sums->samples;
    struct record quality = source_object(source, "quality");
    double frequency = record_has(&quality, "frequency") ? record_number(&quality, "frequency") : 0;
    return 1 / (frequency > 0 ? frequency : USUAL_FREQUENCY);
}

/* Older reports had a fixed rate, and lack the second number. */
static void allow_for_unequal_weights(struct run_summary *summary, struct report_source *source)
{
    struct record quality = source_object(source, "quality");
    if (!record_has(&quality, "samples") || !record_has(&quality, "effective_samples"))
        return;
    double factor =
        record_number(&quality, "samples") / MAX(record_number(&quality, "effective_samples"), 1);
    ARRAY_EACH (total, summary->totals)
        total->sample_weight *= MAX(factor, 1);
}

static void read_ending(const struct record *ending, void *is_whole)
{
    static const char *const keys[] = {"exit_code", "signal"};
    TABLE_EACH (key, keys)
        if (record_has(ending, *key) && record_number(ending, *key) != 0)
            *(bool *)is_whole = false;
}

static double cores_of(const struct record *run, double ranks)
{
    double busy = record_has(run, "busy_threads") ? record_number(run, "busy_threads") : 0;
    double threads = record_has(run, "threads") ? record_spread(run, "threads", SPREAD_MAX) : 1;
    return busy > 0 ? busy : ranks * MAX(threads, 1);
}

/* Older reports do not say when --event put counts in the place of seconds. */
static void check_seconds(struct report_source *source, const struct function_sums *sums,
                          double wall)
{
    if (!source->error && !source_has(source, "metrics") && sums->main_seconds > 2 * wall + 1)
        source->error = error_new("the functions in '%s' hold more seconds than its run took, as "
                                  "after --event; make the report anew from its experiment",
                                  source->name);
}

static void read_efficiency(struct report_source *source, struct efficiency *efficiency)
{
    struct record record = source_object(source, "efficiency");
    TABLE_EACH (factor, efficiency_factors)
        if (record_has(&record, factor->key))
            *factor_in(efficiency, factor) = record_number(&record, factor->key);
}

struct run_summary *summary_read(struct report_source *source)
{
    struct record run = source_object(source, "run");
    struct function_sums sums = {0};
    source_each(source, "functions", add_function_sums, &sums);
    double wall = record_number(&run, "wall_seconds"), ranks = record_number(&run, "ranks");
    double paused = record_has(&run, "paused") ? record_spread(&run, "paused", SPREAD_MEAN) : 0;
    check_seconds(source, &sums, wall);
    if (ranks < 1)
        record_reject(&run, "ranks", "a number of ranks");
    struct run_summary *summary =
        run_summary_new(MAX(wall - paused, 0), sampling_period(source, &sums) / ranks);
    summary->ranks = ranks;
    summary->cores = cores_of(&run, ranks);
    /* Older reports have only its row. */
    summary->waiting_for_core = record_has(&run, "waiting_for_core")
                                    ? record_spread(&run, "waiting_for_core", SPREAD_MEAN)
                                    : sums.waiting_for_core;
    summary->is_whole = !record_has(&run, "complete") || record_flag(&run, "complete");
    source_each(source, "run.endings", read_ending, &summary->is_whole);
    read_efficiency(source, &summary->efficiency);
    run_summary_add_facts(summary, run.item);
    summary_read_totals(summary, source);
    allow_for_unequal_weights(summary, source);
    if (!source->error)
        return summary;
    run_summary_free(summary);
    return NULL;
}
