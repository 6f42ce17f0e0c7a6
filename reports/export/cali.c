/* Caliper's .cali as Spot writes it, for Spot, Hatchet and Thicket: a row for each path, reduced
 * over ranks, and the run's facts as globals. */
#include "base/text.h"
#include "reports/export/exports.h"
#include "reports/model/facts_text.h"
#include "reports/model/tree.h"

/* The nodes that every reader has. */
enum {
    TYPE_INT = 1,
    TYPE_UNSIGNED,
    TYPE_STRING,
    TYPE_DOUBLE = 5,
    NAME = 8,
    PROPERTIES = 10,
    FIRST_OWN_NODE = 12,
    NO_PARENT = -1
};
enum { PLAIN = 64, NESTED = 276, GLOBAL = 512, METRIC = 2113 };

static const struct cali_column {
    const char *name, *alias;
} metrics[] = {
    {"min#inclusive#sum#time.duration", "Min time/rank"},
    {"max#inclusive#sum#time.duration", "Max time/rank"},
    {"avg#inclusive#sum#time.duration", "Avg time/rank"},
    {"sum#inclusive#sum#time.duration", "Total time"},
    {"min#scale#sum#time.duration.ns", "Min time/rank (exc)"},
    {"max#scale#sum#time.duration.ns", "Max time/rank (exc)"},
    {"avg#scale#sum#time.duration.ns", "Avg time/rank (exc)"},
    {"sum#scale#sum#time.duration.ns", "Total time (exc)"},
    {"sum#sum#rc.count", "Calls (total)"}, /* only for regions */
};

struct writer {
    FILE *out;
    long next_node;
    long globals; /* the last of their chain */
    long adiak_type;
    struct word_table taken_names;
};

static long put_node(struct writer *writer, long attribute, const char *text, long parent)
{
    AUTO_FREE char *printable = text_printable(text);
    fprintf(writer->out, "__rec=node,id=%ld,attr=%ld,data=", writer->next_node, attribute);
    for (const char *at = printable; *at; at++)
        fprintf(writer->out, "%s%c", strchr("\\,=", *at) ? "\\" : "", *at);
    fprintf(writer->out, parent == NO_PARENT ? "\n" : ",parent=%ld\n", parent);
    return writer->next_node++;
}

static long put_attribute(struct writer *writer, const char *name, int properties, long above)
{
    AUTO_FREE char *bits = formatted("%d", properties);
    word_table_add(&writer->taken_names, name);
    return put_node(writer, NAME, name, put_node(writer, PROPERTIES, bits, above));
}

/* Takes the value over. */
static void put_global(struct writer *writer, const char *name, long type, const char *adiak_type,
                       char *value)
{
    AUTO_FREE char *free_name = xstrdup(name);
    while (json_object_get(writer->taken_names.numbers, free_name))
        free_name = reconcat(free_name, "meta.", free_name, NULL);
    long above = adiak_type ? put_node(writer, writer->adiak_type, adiak_type, type) : type;
    writer->globals =
        put_node(writer, put_attribute(writer, free_name, GLOBAL, above), value, writer->globals);
    free(value);
}

static void put_globals(struct writer *writer, const struct overview *overview, size_t metric_count)
{
    char *names = xstrdup("");
    for (size_t i = 0; i < metric_count; i++)
        names = reconcat(names, names, i ? "," : "", metrics[i].name, NULL);
    writer->adiak_type = put_attribute(writer, "adiak.type", PLAIN, TYPE_STRING);
    put_global(writer, "spot.metrics", TYPE_STRING, NULL, names);
    put_global(writer, "spot.format.version", TYPE_INT, NULL, xstrdup("2"));
    put_global(writer, "spot.channels", TYPE_STRING, NULL, xstrdup("regionprofile"));
    put_global(writer, "cali.channel", TYPE_STRING, NULL, xstrdup("spot"));
    put_global(writer, "launchdate", TYPE_UNSIGNED, "date", formatted("%.0f", overview->start));
    put_global(writer, "jobsize", TYPE_INT, "int", formatted("%zu", overview->ranks.count));
    put_global(writer, "walltime", TYPE_DOUBLE, "double", formatted("%.6f", overview->wall.max));
    put_global(writer, "hostname", TYPE_STRING, "string",
               xstrdup(fact_text(overview->first, "host")));
    put_global(writer, "cmdline", TYPE_STRING, "string",
               command_text(json_object_get(overview->first, "command")));
    const char *key;
    const json_t *value;
    json_object_foreach (json_object_get(overview->first, "meta"), key, value)
        if (json_string_length(value))
            put_global(writer, key, TYPE_STRING, "string", xstrdup(json_string_value(value)));
    fprintf(writer->out, "__rec=globals,ref=%ld\n", writer->globals);
}

struct error *write_cali(const struct report *report)
{
    const struct model *model = report->model;
    struct writer writer = {.out = report->out, .next_node = FIRST_OWN_NODE, .globals = NO_PARENT};
    bool has_regions;
    tree nodes = tree_for_export(model, report_clock(report, CLOCK_WALL), &has_regions);
    size_t metric_count = COUNT_OF(metrics) - !has_regions;
    word_table_add(&writer.taken_names, "path");
    long alias = put_attribute(&writer, "attribute.alias", PLAIN, TYPE_STRING);
    long unit = put_attribute(&writer, "attribute.unit", PLAIN, TYPE_STRING);
    AUTO_FREE char *columns = xstrdup("");
    for (size_t i = 0; i < metric_count; i++) {
        long above =
            put_node(&writer, unit, i + 1 < COUNT_OF(metrics) ? "sec" : "count", TYPE_DOUBLE);
        AUTO_FREE char *column =
            formatted("=%ld", put_attribute(&writer, metrics[i].name, METRIC,
                                            put_node(&writer, alias, metrics[i].alias, above)));
        columns = reconcat(columns, columns, column, NULL);
    }
    long region = put_attribute(&writer, "region", NESTED, TYPE_STRING);
    long channel = put_node(&writer, put_attribute(&writer, "spot.channel", PLAIN, TYPE_STRING),
                            "regionprofile", NO_PARENT);
    word_list names = tree_distinct_names(&nodes);
    double ranks = (double)model->overview.ranks.count;
    for (size_t i = 1; i < nodes.count; i++) {
        const struct tree_node *node = &nodes.items[i];
        long path = put_node(&writer, region, names.items[i],
                             node->parent ? channel + node->parent : NO_PARENT);
        const struct spread *in = &node->inclusive, *ex = &node->exclusive;
        const double values[] = {in->min, in->max,         in->sum / ranks, in->sum,    ex->min,
                                 ex->max, ex->sum / ranks, ex->sum,         node->calls};
        fprintf(writer.out, "__rec=ctx,ref=%ld=%ld,attr%s,data", path, channel, columns);
        for (size_t at = 0; at < metric_count; at++)
            fprintf(writer.out, "=%.9f", values[at]);
        fputc('\n', writer.out);
    }
    put_globals(&writer, &model->overview, metric_count);
    word_table_free(&writer.taken_names);
    word_list_free(&names);
    free(nodes.items);
    return NULL;
}
