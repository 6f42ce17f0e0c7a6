/* -O libraries: the time in each program's and library's own code, and which file that was. */
#include <math.h>

#include "reports/analysis/measure.h"

static const double LEAST_SHOWN_SHARE = 0.01;

static int compare_libraries(const void *left, const void *right)
{
    const struct library *a = *(const struct library *const *)left;
    const struct library *b = *(const struct library *const *)right;
    int order = COMPARE(b->time.sum, a->time.sum);
    order = order ? order : COMPARE(b->cpu_time.sum, a->cpu_time.sum);
    return order ? order : strcmp(a->path, b->path);
}

/* For people only, so that the rows that they see add up. */
static void add_sum(struct table *table, const char *label, int level, const double *amounts,
                    double whole)
{
    struct row *row = table_add_row(table, xstrdup(label));
    row->level = level;
    row->is_remark = true;
    for (int i = 0; i < 5; i++)
        table_put_absent(table);
    table_put_number(table, percent_of(amounts[CLOCK_WALL], whole));
    table_put_number(table, amounts[CLOCK_WALL] / (double)table->ranks);
    table_put_number(table, NAN);
    table_put_number(table, amounts[CLOCK_CPU] / (double)table->ranks);
}

static void add_library(struct table *table, const struct model *model,
                        const struct library *library, double whole, bool is_hidden)
{
    const rank_list *ranks = &model->overview.ranks;
    table_add_row(table, xstrdup(library->path))->is_hidden = is_hidden;
    table_put_text(table, file_name(library->loaded_path));
    table_put_text(table, library->path);
    table_put_text(table, library->loaded_path);
    table_put_spread(table, &library->time, ranks);
    table_put_spread(table, &library->cpu_time, ranks);
    table_put_number(table, percent_of(library->time.sum, whole));
    table_put_number(table, library->time.sum / (double)ranks->count);
    table_put_number(table, library->time.max);
    table_put_number(table, library->cpu_time.sum / (double)ranks->count);
}

static void fill_libraries(struct table *table, const void *context)
{
    const struct analysis *analysis = context;
    const struct model *model = analysis->model;
    const struct spread *totals = model->contexts.items[0].inclusive;
    double whole = totals[CLOCK_WALL].sum, rest[CLOCK_KINDS] = {whole, totals[CLOCK_CPU].sum};
    double least = LEAST_SHOWN_SHARE / (double)table->ranks;
    ARRAY(const struct library *) sorted = {0};
    ARRAY_EACH (library, model->libraries.rows)
        *ARRAY_ADD(sorted) = library;
    ARRAY_SORT(sorted, compare_libraries);
    add_sum(table, "Total", 0, rest, whole);
    size_t hidden = 0;
    bool are_paths_real = true;
    ARRAY_EACH (entry, sorted) {
        const struct library *library = *entry;
        bool is_hidden = !analysis->settings->shows_all_rows &&
                         library->time.max <= least * whole &&
                         library->cpu_time.max <= least * totals[CLOCK_CPU].sum;
        add_library(table, model, library, whole, is_hidden);
        hidden += is_hidden;
        are_paths_real &= library->is_path_real;
        rest[CLOCK_WALL] = MAX(rest[CLOCK_WALL] - library->time.sum, 0);
        rest[CLOCK_CPU] = MAX(rest[CLOCK_CPU] - library->cpu_time.sum, 0);
    }
    add_sum(table, "[in no file's code]", 1, rest, whole);
    note_small_rows(table, hidden);
    if (!are_paths_real)
        table_add_note(table, "An older prun did not record where links led, so these are the "
                              "paths that the loader used.");
    free(sorted.items);
}

void analyse_libraries(const struct analysis *analysis, table_list *tables)
{
    const struct model *model = analysis->model;
    struct table *table = measured_table(tables, model, "libraries", "Time by Library", CLOCK_WALL,
                                         "; in each file's own code. CPU is that of all threads");
    table->label_heading = xstrdup("File");
    table->is_listed = true;
    /* A new version has another path, and is still the same row of a comparison. */
    TABLE_COLUMN(table, .key = "name", .is_identity = true);
    TABLE_COLUMN(table, .key = "path");
    TABLE_COLUMN(table, .key = "loaded_path");
    table_add_column(table, spread_column(model, "time", NULL));
    table_add_column(table, spread_column(model, "cpu_time", NULL));
    table_add_column(table, percent_column(model));
    table_add_column(table, amount_column(model, NULL, amount_heading(model)));
    table_add_column(table, max_column(model));
    table_add_column(table, amount_column(model, NULL, "CPU"));
    defer_to(table, fill_libraries, analysis);
}
