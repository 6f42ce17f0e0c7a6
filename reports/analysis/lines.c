/* -O lines: time by the line of the program's own code, and that code. */
#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"
#include "reports/model/source_text.h"

static const double LISTED_SHARE = 0.05, LEAST_LISTED_SHARE = 0.001;

static const struct time_table *chosen_lines(const struct analysis *analysis)
{
    return &analysis->model->lines[chosen_clock(analysis->model, analysis->settings, CLOCK_WALL)];
}

static char *line_label(struct labels *labels, const struct site *site)
{
    if (site->function == NO_FUNCTION)
        return xstrdup("[in none of the program's own functions]");
    const char *name = label_of(labels, site->function);
    return site->file ? formatted("%s:%u  %s", file_name(site->file), site->line, name)
                      : formatted("[no line]  %s", name);
}

static void put_times(struct table *table, const struct analysis *analysis,
                      const struct time_row *row)
{
    table_put_number(table, percent_of(row->time.sum, chosen_lines(analysis)->total.time.sum));
    table_put_spread(table, &row->time, &analysis->model->overview.ranks);
    table_put_number(table, row->subject ? row->in_calls / (double)table->ranks : 0);
    table_put_number(table, row->time.max);
}

static void fill_lines(struct table *table, const void *context)
{
    const struct analysis *analysis = context;
    const struct model *model = analysis->model;
    const struct time_table *lines = chosen_lines(analysis);
    add_total_row(table);
    table_put_text(table, "Total");
    put_site(table, &(struct site){0});
    put_times(table, analysis, &lines->total);
    time_rows rows = time_table_sorted(lines);
    AUTO_LABELS struct labels labels = labels_new(model);
    ARRAY_EACH (row, rows) {
        const struct site *site = &model->catalog.sites.items[(*row)->subject];
        if (analysis->settings->shows_all_rows || !time_row_is_small(lines, *row, 1))
            labels_show(&labels, site->function);
    }
    size_t hidden = 0;
    bool has_lines = false;
    ARRAY_EACH (row, rows) {
        const struct site *site = &model->catalog.sites.items[(*row)->subject];
        bool is_hidden = !analysis->settings->shows_all_rows && time_row_is_small(lines, *row, 1);
        has_lines |= site->file != NULL;
        hidden += is_hidden;
        table_add_row(table, line_label(&labels, site))->is_hidden = is_hidden;
        table_put_text(table, function_name(model, site->function));
        put_site(table, site);
        put_times(table, analysis, *row);
    }
    free(rows.items);
    note_small_rows(table, hidden);
    note_other_threads(table, analysis);
    if (!has_lines)
        table_add_note(
            table,
            "The program has no line numbers; build it with -g, which does not slow it down.");
}

static void add_source(const struct analysis *analysis, table_list *tables,
                       const struct hot_function *function, const char *name)
{
    struct source_text text = source_text_read(analysis->model, function->file);

    AUTO_FREE char *title = formatted("%s in %s%s", name, function->file,
                                      !text.lines.count ? ", which is not at hand"
                                      : text.is_newer   ? ", which has changed since the run"
                                                        : "");
    struct table *table = table_new(tables, NULL, title, 1);
    table->layout = LAYOUT_SOURCE;
    table->is_repeat = true;
    TABLE_COLUMN(table, .heading = percent_heading(analysis->model), .kind = COLUMN_PERCENT,
                 .width = 8);
    TABLE_COLUMN(table, .heading = "Line", .kind = COLUMN_INTEGER, .width = 6);
    ARRAY_EACH (line, function->lines) {
        if (line->number > text.lines.count)
            break;
        if (line > function->lines.items && line->number > line[-1].number + 1)
            table_add_row(table, NULL);
        table_add_row(table, xstrdup(text.lines.items[line->number - 1]))->style =
            line->row ? STYLE_STRONG : STYLE_FAINT;
        if (line->row)
            table_put_number(
                table, percent_of(line->row->time.sum, chosen_lines(analysis)->total.time.sum));
        else
            table_put_absent(table);
        table_put_number(table, line->number);
    }
    word_list_free(&text.lines);
}

/* The lines with wall time, the largest first, and then those that have only CPU time. */
static void fill_list(struct table *table, const void *context)
{
    const struct model *model = ((const struct analysis *)context)->model;
    struct spread_of_line {
        const struct spread *on[CLOCK_KINDS];
        bool is_listed;
    };
    AUTO_FREE struct spread_of_line *lines = xcalloc(model->catalog.sites.count, sizeof *lines);
    time_rows rows[CLOCK_KINDS];
    for (int clock = 0; clock < CLOCK_KINDS; clock++) {
        rows[clock] = time_table_sorted(&model->lines[clock]);
        ARRAY_EACH (row, rows[clock])
            lines[(*row)->subject].on[clock] = &(*row)->time;
    }
    TABLE_EACH (sorted, rows) {
        ARRAY_EACH (row, *sorted) {
            const struct site *site = &model->catalog.sites.items[(*row)->subject];
            struct spread_of_line *line = &lines[(*row)->subject];
            if (!site->file || line->is_listed)
                continue;
            line->is_listed = true;
            table_add_row(table, NULL);
            table_put_text(table, site->file);
            table_put_number(table, site->line);
            table_put_text(table, function_name(model, site->function));
            TABLE_EACH (time, line->on)
                table_put_spread(table, *time ? *time : &(struct spread){0},
                                 &model->overview.ranks);
        }
        free(sorted->items);
    }
}

static void add_list(const struct analysis *analysis, table_list *tables)
{
    struct table *table = list_new(tables, analysis->model, "lines");
    table->is_main = true;
    add_site_columns(table);
    TABLE_COLUMN(table, .key = "function", .is_identity = true);
    table_add_column(table, spread_column(analysis->model, "time", NULL));
    table_add_column(table, spread_column(analysis->model, "cpu_time", NULL));
    defer_to(table, fill_list, analysis);
}

void analyse_lines(const struct analysis *analysis, table_list *tables)
{
    const struct model *model = analysis->model;
    struct table *table = measured_table(tables, model, "line_profile", "Profile by Source Line",
                                         chosen_clock(model, analysis->settings, CLOCK_WALL),
                                         "; a line has the library functions that it calls");
    struct column in_libraries = amount_column(model, "in_libraries", "In Libraries");
    in_libraries.hides_zero = true;
    table->label_heading = xstrdup("Line and Function");
    add_name_column(table);
    add_site_columns(table);
    table_add_column(table, percent_column(model));
    table_add_column(table, spread_column(model, "self", amount_heading(model)));
    table_add_column(table, in_libraries);
    table_add_column(table, max_column(model));
    defer_to(table, fill_lines, analysis);
    add_list(analysis, tables);
    if (analysis->is_for_programs)
        return;
    hot_functions functions =
        hot_functions_of(model, chosen_lines(analysis),
                         analysis->settings->shows_all_rows ? LEAST_LISTED_SHARE : LISTED_SHARE);
    AUTO_LABELS struct labels labels = labels_new(model);
    ARRAY_EACH (function, functions)
        labels_show(&labels, function->function);
    ARRAY_EACH (function, functions)
        add_source(analysis, tables, function, label_of(&labels, function->function));
    hot_functions_free(&functions);
}
