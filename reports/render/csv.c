/* The CSV report: one table of the chosen view. */
#include "reports/render/report.h"
#include "reports/render/table_csv.h"

static const struct table *table_with_key(const table_list *tables, const char *key)
{
    ARRAY_EACH (table, *tables)
        if ((*table)->key && (!key || strcasecmp((*table)->key, key) == 0))
            return *table;
    return NULL;
}

/* NULL if --table names none of them. */
static const struct table *chosen_table(const table_list *tables, const char *key)
{
    ARRAY_EACH (table, *tables)
        if (!key && (*table)->is_main)
            return *table;
    return table_with_key(tables, key);
}

static struct error *no_such_table(const table_list *tables, const struct report_settings *settings)
{
    AUTO_FREE char *keys = xstrdup("");
    ARRAY_EACH (table, *tables)
        if ((*table)->key && table_with_key(tables, (*table)->key) == *table)
            keys = reconcat(keys, keys, *keys ? ", " : "", (*table)->key, NULL);
    const char *view = settings->views.items[0]->name;
    return *keys ? error_new("-O %s has no table '%s' for this run; choose from: %s", view,
                             settings->table_key, keys)
                 : error_new("-O %s has no table for this run", view);
}

bool csv_prints_list(const struct report *report)
{
    struct analysis analysis = report_analysis(report, false);
    table_list tables = view_tables(report->settings->views.items[0], &analysis);
    const struct table *table = chosen_table(&tables, report->settings->table_key);
    bool is_list = table && table->is_listed;
    tables_free(&tables);
    return is_list;
}

static struct error *print_chosen(FILE *out, const table_list *tables,
                                  const struct report_settings *settings)
{
    const struct table *table = chosen_table(tables, settings->table_key);
    if (!table)
        return no_such_table(tables, settings);
    if (table->absence)
        return error_new("%s", table->absence);
    print_tables_csv(out, tables, table->key);
    if (table->omitted_rows)
        fprintf(stderr, "prun-report: warning: %zu small row%s left out; -T shows all\n",
                table->omitted_rows, table->omitted_rows == 1 ? " is" : "s are");
    return NULL;
}

struct error *write_csv(const struct report *report)
{
    const struct report_settings *settings = report->settings;
    if (settings->views.count > 1)
        return error_new("CSV holds one table; choose one view, or --format json for several");
    struct analysis analysis = report_analysis(report, false);
    table_list tables = view_tables(settings->views.items[0], &analysis);
    struct error *error = print_chosen(report->out, &tables, settings);
    tables_free(&tables);
    return error;
}
