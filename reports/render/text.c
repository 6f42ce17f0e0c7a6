/* The text report: a header, then the chosen view. */
#include <math.h>
#include <time.h>

#include "reports/analysis/caveats.h"
#include "reports/model/derived.h"
#include "reports/model/facts_text.h"
#include "reports/model/small_paths.h"
#include "reports/render/report.h"
#include "reports/render/table_text.h"
#include "reports/timeline/timeline.h"

static void print_place(FILE *out, const struct overview *overview)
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
    print_field(out, "Started:", "%s on %s%s (%s)%s", date, fact_text(facts, "host"), more,
                *fact_text(facts, "cpu") ? fact_text(facts, "cpu") : "unknown CPU", job);
    const char *key;
    const json_t *value;
    json_object_foreach (json_object_get(facts, "meta"), key, value)
        print_field(out, "Meta:", "%s=%s", key,
                    json_is_string(value) ? json_string_value(value) : "");
}

static void print_size(FILE *out, const struct overview *overview)
{
    size_t ranks = overview->ranks.count;
    AUTO_FREE char *of =
        overview->ranks_expected > ranks
            ? formatted(" of %zu", overview->ranks_expected)
            : xstrdup(*fact_text(overview->first, "selected_ranks") ? " chosen" : "");
    AUTO_FREE char *fewest = overview->threads.min < overview->threads.max
                                 ? formatted("%.0f to ", overview->threads.min)
                                 : xstrdup("");
    print_field(out, "Run:", "%zu%s rank%s, %s%.0f thread%s%s, %.3f s, peak memory %.0f MB%s",
                ranks, of, plural((double)MAX(ranks, overview->ranks_expected)), fewest,
                overview->threads.max, plural(overview->threads.max), ranks > 1 ? " each" : "",
                overview->wall.max, overview->peak_memory.max / 1e6, ranks > 1 ? " a rank" : "");
    ARRAY_EACH (ending, overview->endings) {
        AUTO_FREE char *phrase = ranks_phrase(&ending->ranks);
        print_field(out, "Ended:", "%s %s",
                    overview->endings.count == 1 && ranks > 1 ? "every rank" : phrase,
                    ending->text);
    }
}

static void print_quality(FILE *out, const struct model *model)
{
    const struct overview *overview = &model->overview;
    if (model->samples < 1) {
        print_field(out, "Samples:", "none");
        return;
    }
    /* Never rounded up to 100% while one stack is cut. */
    double whole = floor(1000 * (1 - model->cut_samples / model->samples)) / 10;
    double main_samples = 0;
    ARRAY_EACH (program, model->programs)
        main_samples += program->tables[CLOCK_WALL].total.samples;
    /* Two standard deviations of a binomial share of a tenth. */
    double margin = 2 * 100 * sqrt(0.1 * 0.9 / MAX(main_samples, 1));
    print_field(
        out, "Samples:",
        "%.0f at %.0f Hz, %.1f%% with whole stacks, %.0f lost; a 10%% row is good to +/- %.1f",
        model->samples, fact_number(overview->first, "frequency"), whole, overview->lost_samples,
        margin);
}

static void print_event_doubts(FILE *out, const struct overview_event *event)
{
    static const double LEAST_THROTTLING = 0.001, WELL_SAMPLED = 0.9;
    if (event->most_throttled_share >= LEAST_THROTTLING)
        print_field(out, "",
                    "this may be too low: the kernel throttled its counter for up to %.1f%% of the "
                    "time; give it a longer period",
                    100 * event->most_throttled_share);
    if (event_sampled_share(event) < WELL_SAMPLED)
        print_field(out, "",
                    "samples stand for only %.0f%% of it, so its counts and ratios by function are "
                    "rough",
                    floor(100 * event_sampled_share(event)));
}

static void print_events(FILE *out, const struct overview *overview)
{
    ARRAY_EACH (event, overview->events) {
        AUTO_FREE char *total = count_text(event->total);
        AUTO_FREE char *scaled = event_is_scaled(event)
                                     ? formatted(", scaled up: it had a counter for as little as "
                                                 "%.0f%% of the time",
                                                 100 * event->least_running_share)
                                     : xstrdup("");
        if (!event->counting_ranks)
            print_field(out, "Event:", "%s not available: %s", event->name, event->reason);
        else if (event->reason)
            print_field(out, "Event:", "%s %s on the %zu rank%s that could count it%s", event->name,
                        total, event->counting_ranks, plural((double)event->counting_ranks),
                        scaled);
        else
            print_field(out, "Event:", "%s %s in all%s", event->name, total, scaled);
        print_event_doubts(out, event);
    }
}

static void print_derived(FILE *out, const struct model *model)
{
    double totals[MAX_COUNTERS], cpu_seconds = model_totals(model, totals);
    derived_metrics metrics = derived_metrics_of(model);
    ARRAY_EACH (metric, metrics)
        if (!isnan(derived_value(metric, NULL, totals, cpu_seconds)))
            print_field(out, "Derived:", "%s %.2f%s", metric->name,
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

static void print_scope(FILE *out, const struct model *model)
{
    const struct overview *overview = &model->overview;
    AUTO_FREE char *only = selection_text(&model->selection);
    if (overview->paused.max > 0)
        print_field(out, "Paused:", "recording was off for %.3f s%s, which no table holds",
                    overview->paused.sum / (double)overview->ranks.count,
                    overview->ranks.count > 1 ? " a rank" : "");
    if (overview->timeline.ranks) {
        AUTO_FREE char *accuracy = timeline_accuracy(overview);
        print_field(out, "Timeline:", "%.3g MB%s%s%s", overview->timeline.bytes / 1e6,
                    overview->timeline.is_thinned ? ", thinned at its limit" : "",
                    overview->ranks.count > 1 ? "; " : "",
                    overview->ranks.count > 1 ? accuracy : "");
    }
    if (*only)
        print_field(out, "Only:", "%s", only);
}

struct error *write_text(const struct report *report)
{
    FILE *out = report->out;
    const struct model *model = report->model;
    const struct overview *overview = &model->overview;
    if (!report->settings->is_brief) {
        AUTO_FREE char *command = command_text(json_object_get(overview->first, "command"));
        print_field(out, "Experiment:", "%s", model->folder);
        print_field(out, "Command:", "%s", command);
        print_place(out, overview);
    }
    print_size(out, overview);
    print_scope(out, model);
    print_quality(out, model);
    print_events(out, overview);
    if (!model->selection.event && !selection_filters_time(&model->selection))
        print_derived(out, model);
    word_list caveats = caveats_collect(model);
    ARRAY_EACH (caveat, caveats)
        if (!repeats_event(overview, *caveat))
            print_field(out, "Note:", "%s", *caveat);
    word_list_free(&caveats);
    /* The tree by line is larger, and can be folded alone. */
    AUTO_FREE char *folding = report->model_by_line->has_small_paths && !model->has_small_paths
                                  ? small_paths_note(report->model_by_line)
                                  : NULL;
    if (folding)
        print_field(out, "Note:", "%s", folding);
    struct analysis analysis = report_analysis(report, true);
    ARRAY_EACH (view, report->settings->views) {
        table_list tables = view_tables(*view, &analysis);
        print_tables(out, &tables);
        tables_free(&tables);
    }
    return NULL;
}
