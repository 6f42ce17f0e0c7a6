/* Caliper's .cali as Spot writes it, for Spot, Hatchet and Thicket: a row for each path, reduced
 * over ranks, and the run's facts as globals. */
#include "base/text.h"
#include "reports/analysis/measure.h"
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

enum statistic { LEAST, GREATEST, MEAN, SUM };
enum quantity { INCLUSIVE, EXCLUSIVE, CALLS, ORDER };

/* For another metric than time, its name replaces time's in the name and the alias. */
static const struct cali_column {
    enum quantity quantity;
    enum statistic statistic;
    const char *name, *alias;
} columns[] = {
    {INCLUSIVE, LEAST, "min#inclusive#sum#time.duration", "Min time/rank"},
    {INCLUSIVE, GREATEST, "max#inclusive#sum#time.duration", "Max time/rank"},
    {INCLUSIVE, MEAN, "avg#inclusive#sum#time.duration", "Avg time/rank"},
    {INCLUSIVE, SUM, "sum#inclusive#sum#time.duration", "Total time"},
    {EXCLUSIVE, LEAST, "min#scale#sum#time.duration.ns", "Min time/rank (exc)"},
    {EXCLUSIVE, GREATEST, "max#scale#sum#time.duration.ns", "Max time/rank (exc)"},
    {EXCLUSIVE, MEAN, "avg#scale#sum#time.duration.ns", "Avg time/rank (exc)"},
    {EXCLUSIVE, SUM, "sum#scale#sum#time.duration.ns", "Total time (exc)"},
    {CALLS, SUM, "sum#sum#rc.count", "Calls (total)"},
    {CALLS, LEAST, "min#sum#rc.count", "Calls/rank (min)"},
    {CALLS, MEAN, "avg#sum#rc.count", "Calls/rank (avg)"},
    {CALLS, GREATEST, "max#sum#rc.count", "Calls/rank (max)"},
    {ORDER, LEAST, "min#min#aggregate.slot", "Node order"},
};

struct writer {
    FILE *out;
    long next_node;
    long globals; /* the last of their chain */
    long adiak_type;
    struct word_table taken_names;
    ARRAY(const struct cali_column *) columns;
    char *column_ids;   /* each behind a = */
    char *column_names; /* with commas between */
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

/* What JSON would take for a number is one, so 007 and 0x1f stay text. */
static void put_meta(struct writer *writer, const char *key, const char *text)
{
    json_auto_t *value = strpbrk(text, " \t\r\n") ? NULL : json_loads(text, JSON_DECODE_ANY, NULL);
    if (json_is_integer(value))
        put_global(writer, key, TYPE_INT, "int", xstrdup(text));
    else if (json_is_real(value))
        put_global(writer, key, TYPE_DOUBLE, "double", xstrdup(text));
    else
        put_global(writer, key, TYPE_STRING, "string", xstrdup(text));
}

static void put_globals(struct writer *writer, const struct overview *overview)
{
    writer->adiak_type = put_attribute(writer, "adiak.type", PLAIN, TYPE_STRING);
    put_global(writer, "spot.metrics", TYPE_STRING, NULL, xstrdup(writer->column_names));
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
            put_meta(writer, key, json_string_value(value));
    fprintf(writer->out, "__rec=globals,ref=%ld\n", writer->globals);
}

/* Puts the metric's name in place of the first of the words that is there. */
static char *renamed(const struct model *model, const char *text)
{
    static const char *const words[] = {"time.duration.ns", "time.duration", "time"};
    TABLE_EACH (word, words) {
        const char *at = strstr(text, *word);
        if (at && !measures_time(model))
            return formatted("%.*s%s%s", (int)(at - text), text, model_measure(model)->name,
                             at + strlen(*word));
    }
    return xstrdup(text);
}

static void put_columns(struct writer *writer, const struct model *model, bool has_calls)
{
    long alias = put_attribute(writer, "attribute.alias", PLAIN, TYPE_STRING);
    long unit = put_attribute(writer, "attribute.unit", PLAIN, TYPE_STRING);
    const char *amount_unit =
        measures_seconds(model) ? "sec" : measure_unit_name(model_measure(model)->unit);
    TABLE_EACH (column, columns) {
        if (column->quantity == CALLS && !has_calls)
            continue;
        AUTO_FREE char *name = renamed(model, column->name);
        AUTO_FREE char *alias_text = renamed(model, column->alias);
        long above = column->quantity == ORDER
                         ? TYPE_UNSIGNED
                         : put_node(writer, unit, column->quantity == CALLS ? "count" : amount_unit,
                                    TYPE_DOUBLE);
        AUTO_FREE char *id =
            formatted("=%ld", put_attribute(writer, name, METRIC,
                                            put_node(writer, alias, alias_text, above)));
        writer->column_ids = reconcat(writer->column_ids, writer->column_ids, id, NULL);
        writer->column_names = reconcat(writer->column_names, writer->column_names,
                                        writer->columns.count ? "," : "", name, NULL);
        *ARRAY_ADD(writer->columns) = column;
    }
}

static void put_value(FILE *out, const struct cali_column *column, const struct tree_node *node,
                      const rank_list *ranks)
{
    /* The model numbers contexts and regions in the order that the program reached them. */
    if (column->quantity == ORDER) {
        fprintf(out, "=%u", node->source);
        return;
    }
    struct spread spread = column->quantity == INCLUSIVE ? node->inclusive
                           : column->quantity == EXCLUSIVE
                               ? node->exclusive
                               : spread_over(node->calls_on_ranks, ranks);
    const double values[] = {[LEAST] = spread.min,
                             [GREATEST] = spread.max,
                             [MEAN] = spread.sum / (double)ranks->count,
                             [SUM] = spread.sum};
    fprintf(out, "=%.9f", values[column->statistic]);
}

struct error *write_cali(const struct report *report)
{
    const struct model *model = report->model;
    struct writer writer = {.out = report->out,
                            .next_node = FIRST_OWN_NODE,
                            .globals = NO_PARENT,
                            .column_ids = xstrdup(""),
                            .column_names = xstrdup("")};
    bool has_regions;
    tree nodes = tree_for_export(model, report_clock(report, CLOCK_WALL), &has_regions);
    word_table_add(&writer.taken_names, "path");
    put_columns(&writer, model, has_regions && !model->regions.are_sampled);
    long region = put_attribute(&writer, "region", NESTED, TYPE_STRING);
    long channel = put_node(&writer, put_attribute(&writer, "spot.channel", PLAIN, TYPE_STRING),
                            "regionprofile", NO_PARENT);
    word_list names = tree_distinct_names(&nodes);
    for (size_t i = 1; i < nodes.count; i++) {
        const struct tree_node *node = &nodes.items[i];
        long path = put_node(&writer, region, names.items[i],
                             node->parent ? channel + node->parent : NO_PARENT);
        fprintf(writer.out, "__rec=ctx,ref=%ld=%ld,attr%s,data", path, channel, writer.column_ids);
        ARRAY_EACH (column, writer.columns)
            put_value(writer.out, *column, node, &model->overview.ranks);
        fputc('\n', writer.out);
    }
    put_globals(&writer, &model->overview);
    word_table_free(&writer.taken_names);
    word_list_free(&names);
    free(writer.columns.items);
    free(writer.column_ids);
    free(writer.column_names);
    free(nodes.items);
    return NULL;
}
