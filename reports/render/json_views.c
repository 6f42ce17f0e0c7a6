/* The JSON of the views for calls, threads, counters and hung ranks. */
#include <math.h>

#include "base/text.h"
#include "reports/model/derived.h"
#include "reports/render/json_values.h"

static json_t *name_json(const struct model *model, uint32_t function)
{
    return text_to_json(function == NO_FUNCTION ? NULL
                                                : model->catalog.functions.items[function].name);
}

static void add_place(json_t *item, const struct model *model, enum call_key key, uint32_t place)
{
    if (key == BY_FILE)
        json_object_set_new(item, "path", text_to_json(model->calls.files.words.items[place]));
    if (key != BY_SITE && key != BY_SAMPLED_SITE)
        return;
    const struct site *site = &model->catalog.sites.items[place];
    json_object_set_new(item, "caller", name_json(model, site->function));
    json_object_set_new(item, "file", text_to_json(site->file));
    json_object_set_new(item, "line", site->line ? json_integer(site->line) : json_null());
}

static json_t *call_json(const struct model *model, enum call_key key, const struct call_row *row)
{
    bool is_exact = key != BY_SAMPLED_SITE;
    json_t *item = json_pack(
        "{so so so so}", "name", name_json(model, row->function), "calls",
        is_exact ? whole_number_json(row->calls) : json_null(), "bytes",
        is_exact ? whole_number_json(row->bytes) : json_null(), "time",
        row->group == CALLS_HEAP ? json_null() : spread_json(row->time, &model->overview.ranks));
    add_place(item, model, key, row->place);
    if (row->group == CALLS_MPI && is_exact) {
        json_t *bins = json_array();
        TABLE_EACH (calls, row->size_bins)
            json_array_append_new(bins, whole_number_json(*calls));
        json_object_set_new(item, "size_bins", bins);
    }
    if (row->group == CALLS_IO)
        json_object_set_new(item, "bytes_per_second",
                            row->time.sum > 0 ? json_real(row->bytes / row->time.sum)
                                              : json_null());
    if (row->group == CALLS_HEAP)
        json_object_set_new(item, "live_at_peak", whole_number_json(row->live_at_peak));
    if (row->most_threads > 0)
        json_object_update_new(item,
                               json_pack("{so sf sf}", "threads",
                                         whole_number_json(row->most_threads), "busiest_thread",
                                         row->busiest_thread, "mean_thread", row->mean_thread));
    return item;
}

static json_t *calls_json(const struct model *model, enum call_key key, enum call_group group,
                          bool regions)
{
    call_rows rows = call_tables_select(&model->calls, key, group, regions);
    json_t *list = json_array();
    ARRAY_EACH (row, rows)
        json_array_append_new(list, call_json(model, key, *row));
    free(rows.items);
    return list;
}

static json_t *group_json(const struct model *model, enum call_group group)
{
    if (!overview_has_group(&model->overview, group))
        return json_null();
    json_t *item = json_pack("{so so}", "functions", calls_json(model, BY_FUNCTION, group, false),
                             "sites", calls_json(model, BY_SITE, group, false));
    if (group == CALLS_OMP)
        json_object_set_new(item, "regions", calls_json(model, BY_SITE, group, true));
    if (group == CALLS_IO)
        json_object_set_new(item, "files", calls_json(model, BY_FILE, group, false));
    if (group == CALLS_HEAP)
        json_object_set_new(item, "peak_bytes",
                            spread_json(model->overview.heap_peak, &model->overview.ranks));
    return item;
}

static json_t *threads_json(const struct model *model)
{
    json_t *list = json_array();
    ARRAY_EACH (row, model->threads.rows) {
        json_int_t number = row - model->threads.rows.items;
        if (row->top_function != NO_FUNCTION)
            json_array_append_new(
                list, json_pack("{so so so sf sf sf so}", "thread",
                                number == OTHER_THREADS ? json_null() : json_integer(number),
                                "ranks", whole_number_json(row->ranks), "cpu",
                                spread_json(row->cpu, &model->overview.ranks), "kernel",
                                row->kernel, "openmp", row->openmp, "lifetime", row->lifetime,
                                "top_function", name_json(model, row->top_function)));
    }
    return list;
}

static json_t *positions_json(const struct model *model)
{
    json_t *list = json_array();
    function_path path = {0};
    ARRAY_EACH (position, model->positions) {
        json_t *stack = json_array();
        model_path_of(model, position->context, &path);
        ARRAY_EACH (function, path)
            json_array_append_new(stack, name_json(model, *function));
        json_array_append_new(
            list, json_pack("{so so}", "ranks", ranks_json(&position->ranks), "stack", stack));
    }
    free(path.items);
    return list;
}

json_t *derived_json(const derived_metrics *metrics, const struct function *function,
                     const double *events, double cpu_seconds)
{
    json_t *values = json_object();
    ARRAY_EACH (metric, *metrics) {
        double value = derived_value(metric, function, events, cpu_seconds);
        json_object_set_new(values, metric->name, isfinite(value) ? json_real(value) : json_null());
    }
    return values;
}

void add_views_json(json_t *report, const struct model *model)
{
    for (int group = 0; group < CALL_GROUP_COUNT; group++)
        json_object_set_new(report, call_group_name(group), group_json(model, group));
    json_object_set_new(report, "sampled_mpi_sites",
                        calls_json(model, BY_SAMPLED_SITE, CALLS_MPI, false));
    json_object_set_new(report, "threads", threads_json(model));
    json_object_set_new(report, "now", positions_json(model));
    double totals[MAX_COUNTERS], cpu_seconds = model_totals(model, totals);
    derived_metrics metrics = derived_metrics_of(model);
    json_object_set_new(report, "derived", derived_json(&metrics, NULL, totals, cpu_seconds));
    free(metrics.items);
}
