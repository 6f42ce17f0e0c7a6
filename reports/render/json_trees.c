/* The JSON of regions, the call tree, source lines, ranks and findings. */
#include <math.h>

#include "base/text.h"
#include "reports/analysis/findings/findings.h"
#include "reports/model/hosts.h"
#include "reports/model/tree.h"
#include "reports/render/json_values.h"

enum { USUAL_TREE_NODES = 10000 };

static json_t *path_json(const tree *nodes, const struct tree_node *node)
{
    json_t *path = json_array();
    for (; node->depth; node = &nodes->items[node->parent])
        json_array_insert_new(path, 0, text_to_json(node->name));
    return path;
}

/* What a region has together with those inside it. */
struct region_sums {
    double samples;
    double events[MAX_COUNTERS];
    json_t *wrapped_calls;
};

static json_t *region_json(const struct model *model, const tree *nodes,
                           const struct tree_node *node, const struct region_sums *sums)
{
    static const char *const kinds[REGION_KIND_COUNT] = {"named", "numbered", "function", "range"};
    const struct overview *overview = &model->overview;
    const struct region *region = &model->regions.nodes.items[node->source];
    json_t *item =
        json_pack("{so so so so so ss ss sb sb}", "name", text_to_json(region->name), "path",
                  path_json(nodes, node), "calls", whole_number_json(region->calls), "label",
                  text_to_json(model_function(model, region->function)->name), "id",
                  region->kind == REGION_NUMBERED ? json_integer(region->id) : json_null(), "kind",
                  kinds[region->kind], "api", region_api_name(region->api), "main_thread",
                  region->is_on_main_thread, "throttled", region->is_throttled);
    const struct {
        const char *key;
        const struct spread *spread;
    } times[] = {{"self", &region->self},
                 {"total", &region->total},
                 {"threads_self", &region->threads_self},
                 {"threads_total", &region->threads_total}};
    TABLE_EACH (time, times)
        json_object_set_new(item, time->key,
                            region->is_throttled ? json_null()
                                                 : spread_json(*time->spread, &overview->ranks));
    json_object_update_new(
        item, json_pack("{so so so so sb so}", "samples", whole_number_json(region->samples),
                        "total_samples", whole_number_json(sums->samples), "events",
                        event_counts_json(overview, region->events), "total_events",
                        event_counts_json(overview, sums->events), "events_sampled",
                        region->events_are_sampled, "wrapped_calls",
                        sums->wrapped_calls ? sums->wrapped_calls : json_array()));
    return item;
}

static json_t *regions_json(const struct model *model)
{
    json_t *list = json_array();
    if (!regions_exist(model))
        return list;
    tree nodes = tree_of_regions(model);
    AUTO_FREE struct region_sums *sums = xcalloc(nodes.count, sizeof *sums);
    for (size_t i = nodes.count; --i;) {
        const struct tree_node *node = &nodes.items[i];
        const struct region *region = &model->regions.nodes.items[node->source];
        struct region_sums *above = &sums[node->parent];
        above->samples += sums[i].samples += region->samples;
        for (int event = 0; event < MAX_COUNTERS; event++)
            above->events[event] += sums[i].events[event] += region->events[event];
        if (region->kind == REGION_CALL) {
            above->wrapped_calls = above->wrapped_calls ? above->wrapped_calls : json_array();
            json_array_insert_new(above->wrapped_calls, 0,
                                  json_pack("{so so so}", "name", text_to_json(region->name),
                                            "calls", whole_number_json(region->calls), "time",
                                            spread_json(region->total, &model->overview.ranks)));
        }
        if (region->kind != REGION_CALL && node->source)
            json_array_append_new(list, region_json(model, &nodes, node, &sums[i]));
        else
            json_decref(sums[i].wrapped_calls);
    }
    json_decref(sums[0].wrapped_calls);
    free(nodes.items);
    json_t *in_order = json_array();
    for (size_t i = json_array_size(list); i--;)
        json_array_append(in_order, json_array_get(list, i));
    json_decref(list);
    return in_order;
}

/* Never more than its parent's. */
static double context_weight(const struct context *context)
{
    return MAX(context->inclusive[CLOCK_WALL].sum, context->inclusive[CLOCK_CPU].sum);
}

static int compare_falling(const void *left, const void *right)
{
    return COMPARE(*(const double *)right, *(const double *)left);
}

/* Recursion can give nearly every sample a path of its own, and a node takes 700 bytes of JSON. */
static double heaviest_omitted(const struct model *model)
{
    size_t count = model->contexts.count;
    if (count <= USUAL_TREE_NODES)
        return -1;
    AUTO_FREE double *weights = xcalloc(count, sizeof *weights);
    for (size_t i = 0; i < count; i++)
        weights[i] = context_weight(&model->contexts.items[i]);
    qsort(weights, count, sizeof *weights, compare_falling);
    return weights[USUAL_TREE_NODES];
}

static json_t *calltree_json(const struct model *model, bool is_whole)
{
    enum { OMITTED = -1 };
    const rank_list *ranks = &model->overview.ranks;
    double too_light = is_whole ? -1 : heaviest_omitted(model);
    json_t *list = json_array();
    AUTO_FREE json_int_t *numbers = xcalloc(model->contexts.count, sizeof *numbers);
    for (uint32_t number = 1; number < model->contexts.count; number++) {
        const struct context *context = &model->contexts.items[number];
        const struct function *function = model_function(model, context->function);
        json_int_t parent = numbers[context->parent];
        if ((!context->inclusive[CLOCK_WALL].seen && !context->inclusive[CLOCK_CPU].seen) ||
            (!parent && context_is_start_code(model, number)))
            continue;
        if (parent == OMITTED || (parent && context_weight(context) <= too_light)) {
            json_t *omitted = json_object_get(json_array_get(list, parent - 1), "omitted");
            json_real_set(omitted, json_real_value(omitted) +
                                       context->inclusive[CLOCK_WALL].sum / (double)ranks->count);
            numbers[number] = OMITTED;
            continue;
        }
        json_array_append_new(
            list,
            json_pack("{sI so so so so so so so so sf}", "id", (json_int_t)json_array_size(list),
                      "parent", parent ? json_integer(parent - 1) : json_null(), "name",
                      text_to_json(function->name), "group",
                      text_to_json(model->catalog.groups->names.items[function->group]), "samples",
                      whole_number_json(context->samples[CLOCK_WALL]), "self",
                      spread_json(context->exclusive[CLOCK_WALL], ranks), "total",
                      spread_json(context->inclusive[CLOCK_WALL], ranks), "cpu_self",
                      spread_json(context->exclusive[CLOCK_CPU], ranks), "cpu_total",
                      spread_json(context->inclusive[CLOCK_CPU], ranks), "omitted", 0.0));
        numbers[number] = (json_int_t)json_array_size(list);
    }
    return list;
}

static json_t *lines_json(const struct model *model)
{
    json_t *list = json_array();
    AUTO_FREE json_t **items = xcalloc(model->catalog.sites.count, sizeof(json_t *));
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        time_rows rows = time_table_sorted(&model->lines[clock]);
        ARRAY_EACH (row, rows) {
            const struct site *site = &model->catalog.sites.items[(*row)->subject];
            json_t **item = &items[(*row)->subject];
            if (!site->file)
                continue;
            if (!*item)
                json_array_append_new(
                    list, *item = json_pack(
                              "{so sI so so so}", "file", text_to_json(site->file), "line",
                              (json_int_t)site->line, "function",
                              text_to_json(model_function(model, site->function)->name), "time",
                              spread_json((struct spread){0}, &model->overview.ranks), "cpu_time",
                              spread_json((struct spread){0}, &model->overview.ranks)));
            json_object_set_new(*item, clock == CLOCK_WALL ? "time" : "cpu_time",
                                spread_json((*row)->time, &model->overview.ranks));
        }
        free(rows.items);
    }
    return list;
}

json_t *rounded_json(double seconds)
{
    return json_real(round(seconds * 1e6) / 1e6);
}

json_t *per_rank_json(const struct model *model)
{
    json_t *list = json_array();
    ARRAY_EACH (summary, model->summaries.ranks)
        json_array_append_new(
            list,
            json_pack("{si so so so so so}", "rank",
                      model->overview.ranks.items[summary - model->summaries.ranks.items], "host",
                      text_to_json(model->summaries.words.words.items[summary->host]), "wall",
                      rounded_json(summary->times.wall), "work", rounded_json(summary->times.work),
                      "mpi", rounded_json(summary->times.mpi), "waiting_for_core",
                      rounded_json(summary->times.queued)));
    return list;
}

static json_t *findings_json(const struct model *model)
{
    json_t *list = json_array();
    finding_list findings = findings_of(model);
    ARRAY_EACH (finding, findings)
        json_array_append_new(
            list, json_pack("{ss so so}", "kind", finding->kind, "text",
                            text_to_json(finding->text), "seconds",
                            finding->seconds > 0 ? rounded_json(finding->seconds) : json_null()));
    findings_free(&findings);
    return list;
}

void add_trees_json(json_t *report, const struct model *model, bool has_whole_tree)
{
    json_object_set_new(report, "regions", regions_json(model));
    json_object_set_new(report, "findings", findings_json(model));
    json_object_set_new(report, "calltree", calltree_json(model, has_whole_tree));
    json_object_set_new(report, "lines", lines_json(model));
}
