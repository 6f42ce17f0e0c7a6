#include "reports/compare/comparison_tables.h"

#include <math.h>

#include "reports/compare/change_columns.h"
#include "reports/compare/part_tables.h"
#include "reports/compare/series_tables.h"
#include "reports/compare/summary_views.h"
#include "reports/compare/wording.h"

static struct table *add_list(table_list *tables, const char *key)
{
    struct table *table = table_new(tables, key, NULL, 1);
    table->is_listed = table->is_for_programs = true;
    return table;
}

static struct table *add_record(table_list *tables, const char *key)
{
    struct table *table = add_list(tables, key);
    table->is_record = true;
    return table;
}

static void add_side(table_list *tables, const char *key, const struct side *side)
{
    struct table *table = add_record(tables, key);
    TABLE_COLUMN(table, .key = "label");
    TABLE_COLUMN(table, .key = "runs", .kind = COLUMN_INTEGER);
    TABLE_COLUMN(table, .key = "command");
    table_add_row(table, NULL);
    table_put_text(table, side->label);
    table_put_number(table, (double)side->runs.count);
    table_put_text(table, run_summary_fact(side->runs.items[0], "command"));
}

static const struct run_fact *fact_with_key(const struct run_summary *run, const char *key)
{
    ARRAY_EACH (fact, run->facts)
        if (strcmp(fact->key, key) == 0)
            return fact;
    return NULL;
}

static void add_difference(struct table *table, const char *key, const char *base, const char *now)
{
    if (base && now ? strcmp(base, now) == 0 : base == now)
        return;
    table_add_row(table,
                  formatted("%s: %s -> %s", key, base ? base : "(none)", now ? now : "(none)"));
    table_put_text(table, key);
    table_put_text(table, base);
    table_put_text(table, now);
}

struct table *add_differences(table_list *tables, const struct comparison *comparison)
{
    const struct run_summary *base = comparison_side(comparison, false)->runs.items[0];
    const struct run_summary *now = comparison_side(comparison, true)->runs.items[0];
    struct table *table = add_list(tables, "differences");
    TABLE_COLUMN(table, .key = "key", .is_identity = true);
    TABLE_COLUMN(table, .key = "base");
    TABLE_COLUMN(table, .key = "new");
    ARRAY_EACH (fact, base->facts) {
        const struct run_fact *other = fact_with_key(now, fact->key);
        add_difference(table, fact->key, fact->text, other ? other->text : NULL);
    }
    ARRAY_EACH (fact, now->facts)
        if (!fact_with_key(base, fact->key))
            add_difference(table, fact->key, NULL, fact->text);
    return table;
}

static void add_quantity_columns(struct table *table)
{
    TABLE_COLUMN(table, .key = "name", .is_identity = true);
    TABLE_COLUMN(table, .key = "label");
    TABLE_COLUMN(table, .key = "unit");
}

static void put_quantity(struct table *table, const struct quantity *quantity)
{
    table_put_text(table, quantity->name);
    table_put_text(table, quantity->label);
    table_put_text(table, measure_unit_name(quantity->unit));
}

static void add_wall_and_metric(table_list *tables, const struct comparison *comparison)
{
    struct table *table = add_record(tables, "wall");
    add_change_columns(table, &wall_time);
    table_add_row(table, NULL);
    put_change(table, &comparison->matching.totals.items[0].change);

    table = add_record(tables, "metric");
    add_quantity_columns(table);
    add_change_columns(table, NULL);
    table_add_row(table, NULL);
    put_quantity(table, &comparison->whole->first->quantity);
    put_change(table, &comparison->whole->change);
}

static void add_regressions(table_list *tables, const struct comparison *comparison)
{
    struct table *table = add_list(tables, "regressions");
    TABLE_COLUMN(table, .key = "kind");
    TABLE_COLUMN(table, .key = "name");
    TABLE_COLUMN(table, .key = "text");
    add_change_columns(table, &comparison->whole->first->quantity);
    ARRAY_EACH (regression, comparison->regressions) {
        table_add_row(table, NULL);
        table_put_text(table, regression->kind);
        table_put_text(table, regression->name);
        table_put_text(table, regression->text);
        put_change(table, &regression->change);
    }
}

static void note_unmatched_totals(struct table *table, const struct matching *matching)
{
    AUTO_FREE char *names = xstrdup("");
    ARRAY_EACH (unmatched, matching->unmatched)
        if (!unmatched->list)
            names = reconcat(names, names, *names ? ", " : "", unmatched->quantity->name, NULL);
    if (*names)
        table_add_note(table, "Not measured in every run: %s.", names);
}

static struct table *add_totals(table_list *tables, const struct comparison *comparison,
                                const struct report_settings *settings)
{
    struct table *table = table_new(tables, TOTALS_KEY, "Changes of the Whole Run", 1);
    table->is_listed = true;
    table->caption = xstrdup("Mean over ranks and runs; * marks the largest rank's");
    table->label_heading = xstrdup("Metric");
    add_quantity_columns(table);
    TABLE_COLUMN(table, .key = "scalar", .kind = COLUMN_FLAG);
    add_change_columns(table, NULL);
    add_shown_change_columns(table, NULL);
    ARRAY_EACH (total, comparison->matching.totals) {
        const struct quantity *quantity = &total->first->quantity;
        char *label = concat(quantity->label, unit_words(quantity),
                             total->first->is_scalar ? " *" : "", NULL);
        struct row *row = table_add_row(table, label);
        row->unit = quantity->unit == MEASURED_IN_SECONDS ? UNIT_SECONDS : NULL;
        row->is_hidden =
            !settings->shows_all_rows && total->change.base == 0 && total->change.now == 0;
        put_quantity(table, quantity);
        table_put_number(table, total->first->is_scalar);
        put_change(table, &total->change);
        put_shown_change(table, &total->change, quantity);
    }
    note_unmatched_totals(table, &comparison->matching);
    return table;
}

table_list comparison_tables(const struct comparison *comparison,
                             const struct report_settings *settings)
{
    static const char *const keys[] = {REGIONS_KEY, FUNCTIONS_KEY, PATHS_KEY};
    bool scales = comparison->request.scaling != SCALING_NONE;
    table_list tables = {0};
    add_side(&tables, "base", comparison_side(comparison, false));
    add_side(&tables, "new", comparison_side(comparison, true));
    add_differences(&tables, comparison);
    add_wall_and_metric(&tables, comparison);
    add_regressions(&tables, comparison);
    add_trend_tables(&tables, comparison, settings);
    add_scaling_tables(&tables, comparison, settings);
    add_totals(&tables, comparison, settings)->is_for_programs = scales || settings->is_brief;
    TABLE_EACH (key, keys)
        add_usual_changes(&tables, comparison, *key, settings)->is_for_programs =
            scales || (settings->is_brief && strcmp(*key, PATHS_KEY) == 0);
    return tables;
}

static void add_view(table_list *tables, const struct comparison *comparison,
                     const struct view *view, const struct report_settings *settings)
{
    const char *usual = view_usual_list(view);
    if (usual && strcmp(usual, TOTALS_KEY) == 0) {
        add_totals(tables, comparison, settings);
    } else if (usual && comparison->request.scaling) {
        add_losses(tables, comparison, usual, settings);
    } else if (usual) {
        const struct list_change *list =
            matching_list(&comparison->matching, usual, comparison->measure.name);
        add_usual_changes(tables, comparison, usual, settings);
        /* As for one run, the call tree takes the place of regions. */
        if (strcmp(usual, REGIONS_KEY) == 0 && (!list || !list->parts.count))
            add_usual_changes(tables, comparison, PATHS_KEY, settings);
    }
    ARRAY_EACH (list, comparison->matching.lists)
        if (list->subject->view && strcmp(list->subject->view, view->name) == 0)
            add_view_changes(tables, list, settings);
}

table_list comparison_view_tables(const struct comparison *comparison, const struct view *view,
                                  const struct report_settings *settings)
{
    table_list tables = {0};
    add_view(&tables, comparison, view, settings);
    return tables;
}

table_list comparison_shown_tables(const struct comparison *comparison,
                                   const struct report_settings *settings)
{
    bool has_view = false;
    ARRAY_EACH (view, settings->views)
        has_view |= settings->names_views && comparison_has_view(comparison, *view);
    if (!has_view)
        return comparison_tables(comparison, settings);
    table_list tables = {0};
    add_trend_tables(&tables, comparison, settings);
    if (comparison->request.scaling)
        add_scaling_points(&tables, comparison);
    ARRAY_EACH (view, settings->views)
        if (comparison_has_view(comparison, *view))
            add_view(&tables, comparison, *view, settings);
    return tables;
}
