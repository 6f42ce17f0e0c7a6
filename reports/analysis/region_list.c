#include "reports/analysis/region_list.h"

#include <math.h>

#include "base/text.h"
#include "reports/analysis/efficiency_columns.h"
#include "reports/analysis/functions.h"
#include "reports/analysis/json_values.h"
#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"
#include "reports/model/tree.h"

/* What a region has together with those inside it. */
struct region_sums {
    double samples;
    double events[MAX_COUNTERS];
    json_t *wrapped_calls; /* directly inside it; or NULL */
};

static struct region_sums *sum_regions(const struct model *model, const tree *nodes)
{
    struct region_sums *sums = xcalloc(nodes->count, sizeof *sums);
    for (size_t i = nodes->count; --i;) {
        const struct region *region = &model->regions.nodes.items[nodes->items[i].source];
        struct region_sums *above = &sums[nodes->items[i].parent];
        above->samples += sums[i].samples += region->samples;
        for (int event = 0; event < MAX_COUNTERS; event++)
            above->events[event] += sums[i].events[event] += region->events[event];
        if (region->kind != REGION_CALL)
            continue;
        above->wrapped_calls = above->wrapped_calls ? above->wrapped_calls : json_array();
        json_array_insert_new(above->wrapped_calls, 0,
                              json_pack("{so so so}", "name", text_to_json(region->name), "calls",
                                        whole_number_json(region->calls), "time",
                                        spread_json(region->total, &model->overview.ranks)));
    }
    return sums;
}

static json_t *path_json(const tree *nodes, const struct tree_node *node)
{
    json_t *path = json_array();
    for (; node->depth; node = &nodes->items[node->parent])
        json_array_insert_new(path, 0, text_to_json(node->name));
    return path;
}

static void add_region(struct table *table, const struct model *model, const struct region *region,
                       json_t *path, const struct region_sums *sums)
{
    static const char *const kinds[REGION_KIND_COUNT] = {"named", "numbered", "function", "range"};
    table_add_row(table, NULL);
    table_put_text(table, region->name);
    table_put_nested(table, path);
    table_put_number(table, region->calls);
    table_put_text(table, function_name(model, region->function));
    /* A double would round the largest ids. */
    table_put_nested(table, region->kind == REGION_NUMBERED ? json_integer(region->id) : NULL);
    table_put_text(table, kinds[region->kind]);
    table_put_text(table, region_api_name(region->api));
    table_put_number(table, region->is_on_main_thread);
    table_put_number(table, region->is_throttled);
    const struct spread *times[] = {&region->self, &region->total, &region->threads_self,
                                    &region->threads_total};
    TABLE_EACH (time, times)
        table_put_spread(table, region->is_throttled ? NULL : *time, &model->overview.ranks);
    table_put_number(table, region->samples);
    table_put_number(table, sums->samples);
    table_put_nested(table, event_counts_json(&model->overview, region->events));
    table_put_nested(table, event_counts_json(&model->overview, sums->events));
    table_put_number(table, region->events_are_sampled);
    table_put_nested(table, sums->wrapped_calls ? json_incref(sums->wrapped_calls) : json_array());
    table_put_nested(table,
                     efficiency_json(model_efficiency(model, region - model->regions.nodes.items)));
}

static void fill_regions(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    if (!regions_exist(model))
        return;
    tree nodes = tree_of_regions(model);
    AUTO_FREE struct region_sums *sums = sum_regions(model, &nodes);
    for (size_t i = 0; i < nodes.count; i++) {
        const struct region *region = &model->regions.nodes.items[nodes.items[i].source];
        if (nodes.items[i].source && region->kind != REGION_CALL)
            add_region(table, model, region, path_json(&nodes, &nodes.items[i]), &sums[i]);
        json_decref(sums[i].wrapped_calls);
    }
    free(nodes.items);
}

struct table *add_region_list(const struct analysis *analysis, table_list *tables)
{
    const char *unit = measure_unit(analysis->model);
    const struct column columns[] = {
        {.key = "name"},
        {.key = "path", .kind = COLUMN_NESTED, .is_identity = true},
        {.key = "calls", .kind = COLUMN_COUNT, .is_summed = true},
        {.key = "label"},
        {.key = "id", .kind = COLUMN_NESTED},
        {.key = "kind", .is_identity = true},
        {.key = "api"},
        {.key = "main_thread", .kind = COLUMN_FLAG},
        {.key = "throttled", .kind = COLUMN_FLAG},
        {.key = "self", .kind = COLUMN_SPREAD, .unit = unit},
        {.key = "total", .kind = COLUMN_SPREAD, .unit = unit},
        {.key = "threads_self", .kind = COLUMN_SPREAD, .unit = unit},
        {.key = "threads_total", .kind = COLUMN_SPREAD, .unit = unit},
        {.key = "samples", .kind = COLUMN_COUNT},
        {.key = "total_samples", .kind = COLUMN_COUNT},
        {.key = "events", .kind = COLUMN_NESTED},
        {.key = "total_events", .kind = COLUMN_NESTED},
        {.key = "events_sampled", .kind = COLUMN_FLAG},
        {.key = "wrapped_calls", .kind = COLUMN_NESTED},
        {.key = "efficiency", .kind = COLUMN_NESTED},
    };
    struct table *table = list_new(tables, analysis->model, "regions");
    TABLE_EACH (column, columns)
        table_add_column(table, *column);
    defer_to(table, fill_regions, analysis);
    return table;
}
