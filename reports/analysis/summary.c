#include "reports/analysis/summary.h"

#include <math.h>

#include "reports/analysis/efficiency_columns.h"
#include "reports/analysis/labels.h"
#include "reports/analysis/limit.h"
#include "reports/analysis/measure.h"
#include "reports/model/hosts.h"
#include "reports/model/tree.h"

static const double LEAST_NAMED_SHARE = 0.005;

static char *split_text(const struct model *model)
{
    char *text = xstrdup("");
    for (enum activity activity = 0; activity < ACTIVITIES; activity++) {
        double share = activity_share(model, activity);
        AUTO_FREE char *part = formatted("%.0f%% %s", 100 * share, activity_names[activity].label);
        if (activity_names[activity].is_always_shown || share >= LEAST_NAMED_SHARE)
            text = reconcat(text, text, *text ? ", " : "", part, NULL);
    }
    return text;
}

static char *bytes_text(double bytes)
{
    return bytes < 1e9 ? formatted("%.0f MB", bytes / 1e6) : formatted("%.1f GB", bytes / 1e9);
}

static char *memory_text(const struct model *model)
{
    struct memory_pool pool = fullest_memory_pool(model);
    AUTO_FREE char *peak = bytes_text(pool.peak_bytes);
    AUTO_FREE char *limit = bytes_text(pool.limit_bytes);
    AUTO_FREE char *ranks =
        pool.ranks > 1 ? formatted(", summed over %zu ranks", pool.ranks) : xstrdup("");
    if (pool.limit_bytes <= 0)
        return formatted("%s at the peak on %s%s; an older prun did not record the node's memory",
                         peak, pool.host, ranks);
    return formatted("%s at the peak%s: %.0f%% of the %s %s %s", peak, ranks,
                     100 * pool.peak_bytes / pool.limit_bytes, limit,
                     pool.is_cgroup ? "that a cgroup allows on" : "of", pool.host);
}

static void add_line(struct table *table, const char *label, char *allocated)
{
    AUTO_FREE char *text = allocated;
    if (!text)
        return;
    table_add_row(table, xstrdup(label));
    table_put_text(table, text);
}

static void fill_lines(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    struct limit limit = limit_of(model);
    add_line(table, "Limited by:", limit.text);
    add_line(table, "Time:", limit.kind ? split_text(model) : NULL);
    add_line(table, "Efficiency:", efficiency_text(model_efficiency(model, 0)));
    add_line(table, "Memory:", memory_text(model));
}

struct table *add_summary_lines(const struct analysis *analysis, table_list *tables)
{
    struct table *table = table_new(tables, NULL, "Summary", 1);
    table->layout = LAYOUT_FIELDS;
    TABLE_COLUMN(table, .heading = "");
    defer_to(table, fill_lines, analysis);
    return table;
}

static void fill_record(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    struct limit limit = limit_of(model);
    struct memory_pool pool = fullest_memory_pool(model);
    table_add_row(table, NULL);
    table_put_text(table, limit.kind);
    table_put_text(table, limit.text);
    table_put_text(table, pool.host);
    table_put_number(table, pool.peak_bytes);
    table_put_number(table, pool.limit_bytes > 0 ? pool.limit_bytes : NAN);
    free(limit.text);
}

static void add_records(const struct analysis *analysis, table_list *tables)
{
    struct table *table = list_new(tables, analysis->model, "summary");
    table->is_record = true;
    TABLE_COLUMN(table, .key = "limit");
    TABLE_COLUMN(table, .key = "text");
    TABLE_COLUMN(table, .key = "host");
    TABLE_COLUMN(table, .key = "peak_memory_bytes", .kind = COLUMN_BYTES);
    TABLE_COLUMN(table, .key = NODE_MEMORY_NAME, .kind = COLUMN_BYTES);
    defer_to(table, fill_record, analysis);

    table = list_new(tables, analysis->model, "efficiency");
    table->is_record = true;
    add_efficiency_columns(table, true, false);
    table_add_row(table, NULL);
    put_efficiency(table, model_efficiency(analysis->model, 0));
}

static void fill_split(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    for (enum activity activity = 0; activity < ACTIVITIES; activity++) {
        struct spread time = spread_over(model->activities[activity], &model->overview.ranks);
        if (!activity_names[activity].is_always_shown && time.sum <= 0)
            continue;
        table_add_row(table, xstrdup(activity_names[activity].label));
        table_put_text(table, activity_names[activity].key);
        table_put_number(table, 100 * activity_share(model, activity));
        table_put_spread(table, &time, &model->overview.ranks);
        table_put_number(table, time.min);
        table_put_number(table, time.max);
    }
}

static void add_split(const struct analysis *analysis, table_list *tables)
{
    size_t ranks = analysis->model->overview.ranks.count;
    struct table *table = table_new(tables, "summary.time", "Time by Activity", ranks);
    table->caption = concat("Wall time of the main thread, in seconds",
                            ranks > 1 ? "; mean over ranks" : "", NULL);
    table->label_heading = xstrdup("Activity");
    table->is_listed = table->is_main = true;
    TABLE_COLUMN(table, .key = "activity", .is_identity = true);
    TABLE_COLUMN(table, "percent", "Time%", .kind = COLUMN_PERCENT);
    TABLE_COLUMN(table, "time", "Time", COLUMN_SPREAD, UNIT_SECONDS, .is_sampled = true);
    TABLE_COLUMN(table, NULL, ranks > 1 ? "Min" : NULL, COLUMN_SECONDS, .is_statistic = true);
    TABLE_COLUMN(table, NULL, ranks > 1 ? "Max" : NULL, COLUMN_SECONDS, .is_statistic = true);
    defer_to(table, fill_split, analysis);
}

static void add_stretch(struct table *table, const struct model *model, uint32_t region,
                        const char *name, unsigned depth, size_t parent)
{
    struct row *row = table_add_row(table, xstrdup(name));
    row->indent = depth;
    row->parent = parent;
    table_put_text(table, name);
    table_put_number(table, model->regions.nodes.items[region].efficiency.longest);
    put_efficiency(table, model_efficiency(model, region));
}

/* Returns how many it left out. */
static size_t add_regions(struct table *table, const struct model *model)
{
    tree nodes = tree_of_regions(model);
    AUTO_FREE size_t *row_numbers = xcalloc(nodes.count, sizeof *row_numbers);
    AUTO_FREE unsigned *depths = xcalloc(nodes.count, sizeof *depths);
    size_t left_out = 0;
    for (size_t i = 0; i < nodes.count; i++) {
        const struct tree_node *node = &nodes.items[i];
        row_numbers[i] = node->source ? row_numbers[node->parent] : 1;
        depths[i] = node->source ? depths[node->parent] : 0;
        if (!node->source || model->regions.nodes.items[node->source].kind == REGION_CALL)
            continue;
        if (isnan(model_efficiency(model, node->source).parallel)) {
            left_out++;
            continue;
        }
        add_stretch(table, model, node->source, node->name, ++depths[i], row_numbers[i]);
        row_numbers[i] = table->row_count;
    }
    free(nodes.items);
    return left_out;
}

static void fill_efficiency(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    add_stretch(table, model, 0, "Whole run", 0, 0);
    size_t left_out = regions_exist(model) ? add_regions(table, model) : 0;
    if (left_out)
        table_add_note(table, "Not shown: %zu region%s without enough samples on the main thread.",
                       left_out, plural((double)left_out));
    if (model->regions.nodes.items[0].efficiency.uses_mpi &&
        !json_object_get(model->overview.first, MPI_START_FACT))
        table_add_note(table, "An older prun did not record when MPI started and ended, so the "
                              "time before and after counts as useful.");
}

static void add_efficiency(const struct analysis *analysis, table_list *tables)
{
    struct table *table = table_new(tables, "efficiency_by_region", "Efficiency", 1);
    table->caption = xstrdup("Shares of 1, as the POP centre defines them; Time is the longest "
                             "rank's, without MPI's start and end");
    table->label_heading = xstrdup("Region");
    table->is_tree = true;
    if (isnan(model_efficiency(analysis->model, 0).parallel))
        table->absence = xstrdup("efficiencies do not apply to one rank without MPI or OpenMP");
    add_name_column(table);
    TABLE_COLUMN(table, "seconds", "Time", COLUMN_SECONDS, .is_statistic = true);
    add_efficiency_columns(table, true, true);
    if (!table->absence)
        defer_to(table, fill_efficiency, analysis);
}

void analyse_summary(const struct analysis *analysis, table_list *tables)
{
    add_summary_lines(analysis, tables);
    add_records(analysis, tables);
    add_split(analysis, tables);
    add_efficiency(analysis, tables);
}
