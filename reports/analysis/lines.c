/* -O lines: time by the line of the program's own code, and that code. */
#include "reports/analysis/cells.h"
#include "reports/model/source_text.h"
#include "symbolize/demangle.h"

static const double LISTED_SHARE = 0.05, LEAST_LISTED_SHARE = 0.001;

static char *line_label(const struct model *model, const struct site *site)
{
    if (site->function == NO_FUNCTION)
        return xstrdup("[in none of the program's own functions]");
    AUTO_FREE char *name = shorten_name(model_function(model, site->function)->name);
    return site->file ? formatted("%s:%u  %s", file_name(site->file), site->line, name)
                      : formatted("[no line]  %s", name);
}

static void add_row(grid *lines, const struct model *model, const struct time_table *table,
                    const struct time_row *row)
{
    double ranks = (double)model->overview.ranks.count;
    grid_add_cell(lines, share_text(row->time.sum, table->total.time.sum));
    grid_add_cell(lines, amount_text(model, row->time.sum / ranks));
    grid_add_cell(lines, row->in_calls != 0 && row->subject
                             ? amount_text(model, row->in_calls / ranks)
                             : xstrdup("--"));
    if (ranks > 1)
        grid_add_cell(lines, amount_text(model, row->time.max));
}

static void print_source(FILE *out, const struct model *model, const struct time_table *table,
                         const struct hot_function *function)
{
    struct source_text text = source_text_read(model, function->file);
    AUTO_FREE char *name = shorten_name(model_function(model, function->function)->name);
    print_title(out, "%s in %s%s", name, function->file,
                !text.lines.count ? ", which is not at hand"
                : text.is_newer   ? ", which has changed since the run"
                                  : "");
    ARRAY_EACH (line, function->lines) {
        if (line->number > text.lines.count)
            break;
        if (line > function->lines.items && line->number > line[-1].number + 1)
            fprintf(out, "%15s\n", "...");
        AUTO_FREE char *share =
            line->row ? share_text(line->row->time.sum, table->total.time.sum) : xstrdup("");
        fprintf(out, "%s%8s %6u | ", styled(line->row ? STYLE_STRONG : STYLE_FAINT), share,
                line->number);
        print_fitted(out, text.lines.items[line->number - 1], terminal_room(18));
        fprintf(out, "%s\n", styled(STYLE_PLAIN));
    }
    word_list_free(&text.lines);
}

void write_lines_view(const struct report *report, const struct view *view)
{
    (void)view;
    const struct model *model = report->model;
    enum clock_kind clock = report_clock(report, CLOCK_WALL);
    const struct time_table *table = &model->lines[clock];
    bool shows_all = report->settings->shows_all_rows, has_lines = false;
    print_heading(report->out, model, "Profile by Source Line", clock,
                  "; a line has the library functions that it calls");
    grid lines = {0};
    grid_add_headings(&lines, "Line and Function",
                      (const char *[]){share_heading(model), amount_heading(model), "In Libraries",
                                       model->overview.ranks.count > 1 ? "Max" : NULL, NULL});
    grid_add_line(&lines, 0, xstrdup("Total"));
    add_row(&lines, model, table, &table->total);
    time_rows rows = time_table_sorted(table);
    size_t hidden = 0;
    ARRAY_EACH (row, rows) {
        const struct site *site = &model->catalog.sites.items[(*row)->subject];
        has_lines |= site->file != NULL;
        if (!shows_all && time_row_is_small(table, *row, 1)) {
            hidden++;
            continue;
        }
        grid_add_line(&lines, 1, line_label(model, site));
        add_row(&lines, model, table, *row);
    }
    free(rows.items);
    grid_print(report->out, &lines);
    print_hidden_count(report->out, hidden);
    print_other_threads_hint(report, clock);
    if (!has_lines)
        fputs("The program has no line numbers; build it with -g, which does not slow it down.\n",
              report->out);
    hot_functions functions =
        hot_functions_of(model, table, shows_all ? LEAST_LISTED_SHARE : LISTED_SHARE);
    ARRAY_EACH (function, functions)
        print_source(report->out, model, table, function);
    hot_functions_free(&functions);
}
