#include "reports/analysis/header.h"

#include <math.h>
#include <time.h>

#include "reports/analysis/caveats.h"
#include "reports/analysis/measure.h"
#include "reports/model/derived.h"
#include "reports/model/facts_text.h"
#include "reports/model/small_paths.h"
#include "reports/timeline/timeline.h"

/* The page puts such a row on top. */
static void stress_last_row(struct table *table, enum style style)
{
    table->rows.items[table->rows.count - 1].style = style;
}

#define ADD_CAVEAT(table, ...) \
    (table_add_field(table, __VA_ARGS__), stress_last_row(table, STYLE_STRONG))

static void add_place(struct table *table, const struct overview *overview)
{
    const json_t *facts = overview->first;
    char date[64] = "";
    time_t start = (time_t)MIN(MAX(overview->start, 0), 1e11);
    struct tm parts;
    strftime(date, sizeof date, "%F %T %Z", localtime_r(&start, &parts));
    size_t others = overview->hosts.words.count - 1;
    AUTO_FREE char *more =
        others ? formatted(" and %zu more host%s", others, plural((double)others)) : xstrdup("");
    AUTO_FREE char *job =
        *fact_text(facts, "launcher")
            ? formatted("; %s job %s", fact_text(facts, "launcher"), fact_text(facts, "job"))
            : xstrdup("");
    table_add_field(table, "Started:", "%s on %s%s (%s)%s", date, fact_text(facts, "host"), more,
                    *fact_text(facts, "cpu") ? fact_text(facts, "cpu") : "unknown CPU", job);
    const char *key;
    const json_t *value;
    json_object_foreach (json_object_get(facts, "meta"), key, value)
        table_add_field(table, "Meta:", "%s=%s", key,
                        json_is_string(value) ? json_string_value(value) : "");
}

static void add_size(struct table *table, const struct overview *overview)
{
    size_t ranks = overview->ranks.count;
    AUTO_FREE char *of =
        overview->ranks_expected > ranks
            ? formatted(" of %zu", overview->ranks_expected)
            : xstrdup(*fact_text(overview->first, "selected_ranks") ? " chosen" : "");
    struct spread threads =
        spread_over(measures_total(&overview->measures, THREADS_SCALAR), &overview->ranks);
    AUTO_FREE char *fewest =
        threads.min < threads.max ? formatted("%.0f to ", threads.min) : xstrdup("");
    table_add_field(table, "Run:", "%zu%s rank%s, %s%.0f thread%s%s, %.3f s, peak memory %.0f MB%s",
                    ranks, of, plural((double)MAX(ranks, overview->ranks_expected)), fewest,
                    threads.max, plural(threads.max), ranks > 1 ? " each" : "", overview->wall.max,
                    measures_total(&overview->measures, PEAK_MEMORY_NAME).max / 1e6,
                    ranks > 1 ? " a rank" : "");
    ARRAY_EACH (ending, overview->endings) {
        AUTO_FREE char *phrase = ranks_phrase(&ending->ranks);
        table_add_field(table, "Ended:", "%s %s",
                        overview->endings.count == 1 && ranks > 1 ? "every rank" : phrase,
                        ending->text);
        const json_t *status = json_object_get(ending->details, "exit_code");
        if (!json_is_integer(status) || json_integer_value(status))
            stress_last_row(table, STYLE_BAD);
    }
}

static void add_quality(struct table *table, const struct model *model)
{
    const struct overview *overview = &model->overview;
    if (model->samples < 1) {
        table_add_field(table, "Samples:", "none");
        return;
    }
    /* Never rounded up to 100% while one stack is cut. */
    double whole = floor(1000 * (1 - model->cut_samples / model->samples)) / 10;
    double main_samples = 0;
    ARRAY_EACH (program, model->programs) {
        const struct time_row *total = &program->tables[CLOCK_WALL].total;
        main_samples += effective_samples(total->samples, &total->periods);
    }
    /* Two standard deviations of a binomial share of a tenth. */
    double margin = 2 * 100 * sqrt(0.1 * 0.9 / MAX(main_samples, 1));
    table_add_field(
        table, "Samples:",
        "%.0f at %.0f Hz, %.1f%% with whole stacks, %.0f lost; a 10%% row is good to +/- %.1f",
        model->samples, fact_number(overview->first, "frequency"), whole,
        measures_total(&overview->measures, LOST_SAMPLES_SCALAR).sum, margin);
}

static void add_event_doubts(struct table *table, const struct overview_event *event)
{
    static const double LEAST_THROTTLING = 0.001, WELL_SAMPLED = 0.9;
    if (event->most_throttled_share >= LEAST_THROTTLING)
        ADD_CAVEAT(table, "",
                   "this may be too low: the kernel throttled its counter for up to %.1f%% of the "
                   "time; give it a longer period",
                   100 * event->most_throttled_share);
    if (event_sampled_share(event) < WELL_SAMPLED)
        ADD_CAVEAT(table, "",
                   "samples stand for only %.0f%% of it, so its counts and ratios by function are "
                   "rough",
                   floor(100 * event_sampled_share(event)));
}

static void add_events(struct table *table, const struct overview *overview)
{
    ARRAY_EACH (event, overview->events) {
        AUTO_FREE char *total = count_text(event->total);
        AUTO_FREE char *scaled = event_is_scaled(event)
                                     ? formatted(", scaled up: it had a counter for as little as "
                                                 "%.0f%% of the time",
                                                 100 * event->least_running_share)
                                     : xstrdup("");
        if (!event->counting_ranks)
            ADD_CAVEAT(table, "Event:", "%s not available: %s", event->name, event->reason);
        else if (event->reason)
            table_add_field(table, "Event:", "%s %s on the %zu rank%s that could count it%s",
                            event->name, total, event->counting_ranks,
                            plural((double)event->counting_ranks), scaled);
        else
            table_add_field(table, "Event:", "%s %s in all%s", event->name, total, scaled);
        add_event_doubts(table, event);
    }
}

static void add_derived(struct table *table, const struct model *model)
{
    double totals[MAX_COUNTERS], cpu_seconds = model_totals(model, totals);
    derived_metrics metrics = derived_metrics_of(model);
    ARRAY_EACH (metric, metrics)
        if (!isnan(derived_value(metric, NULL, totals, cpu_seconds)))
            table_add_field(table, "Derived:", "%s %.2f%s", metric->name,
                            derived_value(metric, NULL, totals, cpu_seconds),
                            metric->denominator == PER_CPU_SECOND ? " for each busy core" : "");
    free(metrics.items);
}

/* The launcher's warning about an event says no more than the event's own line. */
static bool repeats_event(const struct overview *overview, const char *caveat)
{
    ARRAY_EACH (event, overview->events)
        if (!event->counting_ranks && starts_with(caveat, event->name) &&
            strstr(caveat, event->reason))
            return true;
    return false;
}

static void add_scope(struct table *table, const struct model *model)
{
    const struct overview *overview = &model->overview;
    AUTO_FREE char *only = selection_text(&model->selection);
    if (overview->paused.max > 0)
        ADD_CAVEAT(table, "Paused:", "recording was off for %.3f s%s, which no table holds",
                   overview->paused.sum / (double)overview->ranks.count,
                   overview->ranks.count > 1 ? " a rank" : "");
    if (overview->timeline.ranks) {
        AUTO_FREE char *accuracy = timeline_accuracy(overview);
        table_add_field(table, "Timeline:", "%.3g MB%s%s%s", overview->timeline.bytes / 1e6,
                        timeline_loss(overview), overview->ranks.count > 1 ? "; " : "",
                        overview->ranks.count > 1 ? accuracy : "");
    }
    if (*only)
        ADD_CAVEAT(table, "Only:", "%s", only);
}

static void add_notes(struct table *table, const struct analysis *analysis)
{
    const struct model *model = analysis->model;
    word_list caveats = caveats_collect(model);
    /* The tree by line is larger, and can be folded alone. */
    if (analysis->model_by_line->has_small_paths && !model->has_small_paths)
        *ARRAY_ADD(caveats) = small_paths_note(analysis->model_by_line);
    ARRAY_EACH (caveat, caveats)
        if (!repeats_event(&model->overview, *caveat))
            ADD_CAVEAT(table, "Note:", "%s", *caveat);
    word_list_free(&caveats);
}

table_list header_tables(const struct analysis *analysis)
{
    const struct model *model = analysis->model;
    const struct overview *overview = &model->overview;
    table_list tables = {0};
    struct table *table = table_of_fields(&tables);
    if (!analysis->settings->is_brief) {
        AUTO_FREE char *command = command_text(json_object_get(overview->first, "command"));
        table_add_field(table, "Experiment:", "%s", model->folder);
        table_add_field(table, "Command:", "%s", command);
        add_place(table, overview);
    }
    add_size(table, overview);
    add_scope(table, model);
    if (!model_measure(model)->is_exact)
        add_quality(table, model);
    add_events(table, overview);
    if (measures_time(model) && !selection_filters_time(&model->selection))
        add_derived(table, model);
    add_notes(table, analysis);
    return tables;
}
