#include "reports/analysis/run_facts.h"

#include <math.h>

#include "base/text.h"
#include "reports/analysis/caveats.h"
#include "reports/analysis/json_values.h"
#include "reports/analysis/measure.h"
#include "reports/timeline/timeline.h"

static json_t *fact_or_null(const struct overview *overview, const char *key)
{
    json_t *fact = json_object_get(overview->first, key);
    return fact ? json_incref(fact) : json_null();
}

static json_t *notes_json(const rank_notes *notes)
{
    json_t *list = json_array();
    ARRAY_EACH (note, *notes) {
        json_t *item = json_pack("{so so}", "ranks", ranks_json(&note->ranks), "text",
                                 text_to_json(note->text));
        json_object_update(item, note->details);
        json_array_append_new(list, item);
    }
    return list;
}

static json_t *timeline_json(const struct overview *overview)
{
    if (!overview->timeline.ranks)
        return json_null();
    double error = timeline_clock_error(overview);
    return json_pack("{so sb so}", "bytes", whole_number_json(overview->timeline.bytes), "thinned",
                     overview->timeline.is_thinned, "clock_error",
                     error < 0 ? json_null() : json_real(error));
}

/* Every thread of an OpenMP team counts, even one that had little to do. */
static double busy_threads(const struct model *model)
{
    double sum = 0;
    ARRAY_EACH (summary, model->summaries.ranks)
        sum += MAX(MAX(summary->times.busy_threads, summary->times.team_size), 1);
    return sum;
}

static json_t *scalar_json(const struct overview *overview, const char *name)
{
    return spread_json(measures_total(&overview->measures, name), &overview->ranks);
}

static json_t *window_json(const struct time_window *window)
{
    return window->is_set ? json_pack("{sf sf}", "from", window->from, "to", window->to)
                          : json_null();
}

static json_t *run_json(const struct model *model)
{
    static const char *const copied[] = {"meta", "groups", "job",         "launcher",
                                         "cpu",  "kernel", "prun_version"};
    const struct overview *overview = &model->overview;
    json_t *run = json_pack(
        "{so so so sb sf}", "command", fact_or_null(overview, "command"), "ranks",
        json_integer((json_int_t)overview->ranks.count), "ranks_expected",
        overview->ranks_expected ? json_integer((json_int_t)overview->ranks_expected) : json_null(),
        "complete", overview_is_complete(overview), "wall_seconds", overview->wall.max);
    TABLE_EACH (key, copied)
        json_object_set_new(run, *key, fact_or_null(overview, *key));
    json_t *hosts = json_array(), *notes = json_array();
    ARRAY_EACH (host, overview->hosts.words)
        json_array_append_new(hosts, text_to_json(*host));
    word_list caveats = caveats_collect(model);
    ARRAY_EACH (caveat, caveats)
        json_array_append_new(notes, text_to_json(*caveat));
    word_list_free(&caveats);
    json_object_set_new(run, "start", json_real(overview->start));
    json_object_set_new(run, "hosts", hosts);
    unsigned bits = loop_table_cpu_bits(&model->loops);
    json_object_set_new(run, "cpu_vector_bits", bits ? json_integer(bits) : json_null());
    json_object_set_new(run, "wall", spread_json(overview->wall, &overview->ranks));
    json_object_set_new(run, "threads", scalar_json(overview, THREADS_SCALAR));
    json_object_set_new(run, "peak_memory_bytes", scalar_json(overview, PEAK_MEMORY_NAME));
    json_object_set_new(run, "endings", notes_json(&overview->endings));
    json_object_set_new(run, "injection", notes_json(&overview->injections));
    json_object_set_new(run, "affinity", notes_json(&overview->affinities));
    json_object_set_new(run, "missing_ranks", ranks_json(&overview->missing));
    json_object_set_new(run, "damaged_ranks", notes_json(&overview->damaged));
    json_object_set_new(run, "notes", notes);
    json_object_set_new(run, "paused", spread_json(overview->paused, &overview->ranks));
    json_object_set_new(run, "waiting_for_core",
                        spread_json(model->waiting_for_core, &overview->ranks));
    json_object_set_new(run, "timeline", timeline_json(overview));
    json_object_set_new(run, "busy_threads", whole_number_json(busy_threads(model)));
    AUTO_FREE char *only = selection_text(&model->selection);
    json_object_set_new(run, "filter", text_to_json(*only ? only : NULL));
    json_object_set_new(run, "metric",
                        text_to_json(measures_time(model) ? NULL : model_measure(model)->name));
    json_object_set_new(run, "window", window_json(&overview->window));
    return run;
}

static json_t *quality_json(const struct model *model)
{
    return json_pack(
        "{so so so so so so so}", "samples", whole_number_json(model->samples), "effective_samples",
        whole_number_json(round(effective_samples(model->samples, &model->periods))),
        "stacks_complete",
        model->samples > 0 ? json_real(1 - model->cut_samples / model->samples) : json_null(),
        "lost",
        whole_number_json(measures_total(&model->overview.measures, LOST_SAMPLES_SCALAR).sum),
        "skipped",
        whole_number_json(measures_total(&model->overview.measures, SKIPPED_SAMPLES_SCALAR).sum),
        "frequency", fact_or_null(&model->overview, "frequency"), "clock",
        fact_or_null(&model->overview, "clock"));
}

static json_t *events_json(const struct overview *overview)
{
    json_t *list = json_array();
    ARRAY_EACH (event, overview->events) {
        bool available = event->counting_ranks;
        json_array_append_new(
            list,
            json_pack(
                "{so sb so so so so so}", "name", text_to_json(event->name), "available", available,
                "reason", text_to_json(event->reason), "total",
                available ? whole_number_json(event->total) : json_null(), "running_share",
                available ? json_real(event->least_running_share) : json_null(), "sampled_share",
                available ? json_real(event_sampled_share(event)) : json_null(), "throttled_share",
                available ? json_real(event->most_throttled_share) : json_null()));
    }
    return list;
}

json_t *run_facts_json(const struct model *model)
{
    return json_pack("{si so so so}", "schema", JSON_SCHEMA_VERSION, "run", run_json(model),
                     "quality", quality_json(model), "events", events_json(&model->overview));
}
