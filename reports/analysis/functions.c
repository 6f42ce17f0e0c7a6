#include "reports/analysis/functions.h"

#include <math.h>

#include "reports/analysis/gpu.h"
#include "reports/analysis/json_values.h"
#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"
#include "reports/model/derived.h"

void add_clock_columns(struct table *table, const struct model *model)
{
    static const char *const keys[] = {"self", "total", "cpu_self", "cpu_total"};
    TABLE_EACH (key, keys)
        table_add_column(table, spread_column(model, *key, NULL));
}

void put_clocks(struct table *table, const struct model *model,
                const struct spread self[CLOCK_KINDS], const struct spread total[CLOCK_KINDS])
{
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        table_put_spread(table, &self[clock], &model->overview.ranks);
        table_put_spread(table, &total[clock], &model->overview.ranks);
    }
}

json_t *event_counts_json(const struct overview *overview, const double *counts)
{
    json_t *events = json_object();
    ARRAY_EACH (event, overview->events)
        json_object_set_new(events, event->name,
                            event->counting_ranks
                                ? whole_number_json(counts[event - overview->events.items])
                                : json_null());
    return events;
}

static json_t *derived_json(const struct model *model, const derived_metrics *metrics,
                            const struct function *function, const struct function_profile *profile)
{
    /* With another metric in time's place, there are no seconds to divide by. */
    double cpu_seconds = measures_time(model) ? profile->self[CLOCK_CPU].sum : NAN;
    json_t *values = json_object();
    ARRAY_EACH (metric, *metrics) {
        double value = derived_value(metric, function, profile->events, cpu_seconds);
        json_object_set_new(values, metric->name, isfinite(value) ? json_real(value) : json_null());
    }
    return values;
}

static int compare_by_self_time(const void *left, const void *right)
{
    const struct function_profile *a = *(const struct function_profile *const *)left;
    const struct function_profile *b = *(const struct function_profile *const *)right;
    int order = COMPARE(b->self[CLOCK_WALL].sum, a->self[CLOCK_WALL].sum);
    order = order ? order : COMPARE(b->self[CLOCK_CPU].sum, a->self[CLOCK_CPU].sum);
    return order ? order : COMPARE(a, b);
}

static void fill_functions(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    ARRAY(const struct function_profile *) sorted = {0};
    ARRAY_EACH (profile, model->profiles)
        if (profile->is_listed)
            *ARRAY_ADD(sorted) = profile;
    ARRAY_SORT(sorted, compare_by_self_time);
    derived_metrics metrics = derived_metrics_of(model);
    AUTO_LABELS struct labels labels = labels_of_listed(model);
    bool has_waiting = measures_find(&model->overview.measures, WAITING_MEASURE);
    bool has_devices = model_has_devices(model);
    ARRAY_EACH (entry, sorted) {
        const struct function_profile *profile = *entry;
        const struct function *function = model_function(model, profile - model->profiles.items);
        table_add_row(table, NULL);
        table_put_text(table, function->name);
        table_put_text(table, model->catalog.groups->names.items[function->group]);
        table_put_text(table, function->module);
        put_site(table, &(struct site){.file = function->file, .line = function->line});
        table_put_number(table, profile->samples);
        table_put_number(table, profile->calls > 0 ? profile->calls : NAN);
        put_clocks(table, model, profile->self, profile->total);
        table_put_spread(table, &profile->charged, &model->overview.ranks);
        table_put_nested(table, event_counts_json(&model->overview, profile->events));
        table_put_nested(table, derived_json(model, &metrics, function, profile));
        table_put_text(table, function_kind(function));
        table_put_text(table, label_of(&labels, profile - model->profiles.items));
        table_put_spread(table, has_waiting ? &profile->waiting : NULL, &model->overview.ranks);
        table_put_spread(table, &profile->cpu_charged, &model->overview.ranks);
        table_put_spread(table, has_devices ? &profile->device_total : NULL,
                         &model->overview.ranks);
        table_put_spread(table, has_devices ? &profile->device_idle : NULL, &model->overview.ranks);
    }
    free(metrics.items);
    free(sorted.items);
}

struct table *add_function_list(const struct analysis *analysis, table_list *tables)
{
    const struct model *model = analysis->model;
    struct table *table = list_new(tables, model, "functions");
    add_name_column(table);
    TABLE_COLUMN(table, .key = "group");
    TABLE_COLUMN(table, .key = "module", .is_identity = true);
    add_site_columns(table);
    TABLE_COLUMN(table, .key = "samples", .kind = COLUMN_COUNT);
    TABLE_COLUMN(table, .key = "calls", .kind = COLUMN_COUNT, .is_summed = true);
    add_clock_columns(table, model);
    table_add_column(table, spread_column(model, "charged", NULL));
    TABLE_COLUMN(table, .key = "events", .kind = COLUMN_NESTED);
    TABLE_COLUMN(table, .key = "derived", .kind = COLUMN_NESTED);
    TABLE_COLUMN(table, .key = "kind");
    TABLE_COLUMN(table, .key = "label");
    TABLE_COLUMN(table, .key = "waiting", .kind = COLUMN_SPREAD, .unit = UNIT_SECONDS,
                 .is_sampled = true);
    table_add_column(table, spread_column(model, "cpu_charged", NULL));
    TABLE_COLUMN(table, .key = "gpu_total", .kind = COLUMN_SPREAD, .unit = UNIT_SECONDS);
    TABLE_COLUMN(table, .key = "gpu_idle", .kind = COLUMN_SPREAD, .unit = UNIT_SECONDS,
                 .is_sampled = true);
    defer_to(table, fill_functions, analysis);
    return table;
}
