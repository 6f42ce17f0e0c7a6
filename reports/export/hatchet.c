/* Caliper's json-split, which Hatchet's from_caliper reads: a row for each path on each rank. */
#include "base/text.h"
#include "reports/analysis/measure.h"
#include "reports/export/exports.h"
#include "reports/model/facts_text.h"
#include "reports/model/tree.h"

static json_t *all_but_data(const struct model *model, const tree *nodes)
{
    json_t *list = json_array();
    word_list names = tree_distinct_names(nodes);
    for (size_t i = 1; i < nodes->count; i++) {
        json_t *item =
            json_pack("{so ss}", "label", text_to_json(names.items[i]), "column", "path");
        if (nodes->items[i].parent)
            json_object_set_new(item, "parent", json_integer(nodes->items[i].parent - 1));
        json_array_append_new(list, item);
    }
    word_list_free(&names);
    AUTO_FREE char *command = command_text(json_object_get(model->overview.first, "command"));
    const char *metric = measures_time(model) ? "time.duration" : model_measure(model)->name;
    AUTO_FREE char *self = concat("sum#", metric, NULL);
    /* Hatchet knows an inclusive column by its own name for time, or else by "(inc)". */
    AUTO_FREE char *total = concat("inclusive#", self, measures_time(model) ? "" : " (inc)", NULL);
    json_t *whole =
        json_pack("{s[ssoo] s[{sb}{sb}{sb}{sb}] so so sI}", "columns", "path", "mpi.rank",
                  text_to_json(self), text_to_json(total), "column_metadata", "is_value", false,
                  "is_value", true, "is_value", true, "is_value", true, "nodes", list, "cmdline",
                  text_to_json(command), "mpi.world.size", (json_int_t)model->overview.ranks.count);
    json_object_update_missing(whole, json_object_get(model->overview.first, "meta"));
    json_object_del(whole, "data");
    return whole;
}

struct error *write_hatchet(const struct report *report)
{
    const struct model *model = report->model;
    enum clock_kind clock = report_clock(report, CLOCK_WALL);
    bool has_regions;
    tree nodes = tree_for_export(model, clock, &has_regions);
    AUTO_FREE uint32_t *node_of =
        xcalloc(MAX(model->contexts.count, model->regions.nodes.count), sizeof *node_of);
    for (size_t i = 1; i < nodes.count; i++)
        node_of[nodes.items[i].source] = i;
    json_auto_t *rest = all_but_data(model, &nodes);
    /* The rows are too many to build as JSON values first. */
    fputs("{\"data\":[", report->out);
    const char *separator = "\n";
    ARRAY_EACH (value, model->rank_values)
        if (value->kind == (has_regions ? VALUES_OF_REGIONS : VALUES_OF_CONTEXTS + clock) &&
            node_of[value->subject]) {
            fprintf(report->out, "%s[%u,%u,%.9f,%.9f]", separator, node_of[value->subject] - 1,
                    value->rank, value->self, value->total);
            separator = ",\n";
        }
    fputs("\n],", report->out);
    json_dumpf(rest, report->out, JSON_EMBED | JSON_COMPACT);
    fputs("}\n", report->out);
    free(nodes.items);
    return NULL;
}
