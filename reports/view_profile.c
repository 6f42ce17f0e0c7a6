/* The default view: time by group and function. */
#include <math.h>

#include "format/text.h"
#include "reports/caveats.h"
#include "reports/grid.h"
#include "reports/output.h"
#include "symbolize/demangle.h"

static const double SMALLEST_EVENT_SHARE = 0.05, NOTABLE_OTHER_WORK = 0.05;

enum { BRIEF_ROWS = 10 };

struct sheet {
    const struct model *model;
    const struct program *program;
    const struct table *table;
    grid lines;
    bool has_noise;
};

struct listed_row {
    const struct row *row;
    const struct function *function;
    const struct row *group_sum;
    char *short_name;
};

typedef ARRAY(struct listed_row) row_list;

static bool event_has_column(const struct overview_event *event)
{
    return event->counting_ranks;
}

static void add_headings(struct sheet *sheet)
{
    static const char *const headings[2][6] = {{"Group", "Time%", "Time", "Imb.", "Imb.", "Calls"},
                                               {" Function", "", "", "Time", "Time%", ""}};
    TABLE_EACH (texts, headings) {
        grid_add_line(&sheet->lines, -1, xstrdup((*texts)[0]));
        for (size_t i = 1; i < COUNT_OF(*texts); i++)
            grid_add_cell(&sheet->lines, xstrdup((*texts)[i]));
        ARRAY_EACH (event, sheet->model->overview.events)
            if (event_has_column(event))
                grid_add_cell(&sheet->lines, xstrdup(texts == headings ? event->name : ""));
    }
}

static void add_imbalance(struct sheet *sheet, const struct row *row)
{
    size_t ranks = sheet->program->ranks.count;
    double mean = row->time.sum / (double)ranks, max = MAX(row->time.max, mean);
    bool is_noise =
        row->samples > 0 && imbalance_is_noise(mean, max, ranks, row->time.sum / row->samples);
    sheet->has_noise |= is_noise;
    grid_add_cell(&sheet->lines, formatted("%.6f", max - mean));
    grid_add_cell(&sheet->lines,
                  formatted("%s%.1f%%", is_noise ? "~" : "", imbalance_percent(mean, max, ranks)));
}

static void add_row(struct sheet *sheet, int level, char *label, const struct row *row)
{
    double ranks = (double)sheet->program->ranks.count, whole = sheet->table->total.time.sum;
    grid_add_line(&sheet->lines, level, label);
    grid_add_cell(&sheet->lines, formatted("%.1f%%", whole > 0 ? 100 * row->time.sum / whole : 0));
    grid_add_cell(&sheet->lines, formatted("%.6f", row->time.sum / ranks));
    if (level == 2 && ranks > 1)
        add_imbalance(sheet, row);
    for (int blank = level == 2 && ranks > 1 ? 0 : 2; blank; blank--)
        grid_add_cell(&sheet->lines, xstrdup("--"));
    grid_add_cell(&sheet->lines,
                  row->calls > 0 ? formatted("%.1f", row->calls / ranks) : xstrdup("--"));
    const struct overview *overview = &sheet->model->overview;
    for (size_t event = 0; event < overview->events.count; event++)
        if (event_has_column(&overview->events.items[event]))
            grid_add_cell(&sheet->lines, count_text(row->events[event] / ranks));
}

static int compare_by_time(const void *left, const void *right)
{
    const struct listed_row *a = left, *b = right;
    int order = COMPARE(b->row->time.sum, a->row->time.sum);
    return order ? order : strcmp(a->function->name, b->function->name);
}

static int compare_by_group(const void *left, const void *right)
{
    const struct listed_row *a = left, *b = right;
    int order = COMPARE(b->group_sum->time.sum, a->group_sum->time.sum);
    order = order ? order : COMPARE(a->function->group, b->function->group);
    return order ? order : compare_by_time(left, right);
}

static int compare_by_short_name(const void *left, const void *right)
{
    const struct listed_row *a = left, *b = right;
    int order = strcmp(a->short_name, b->short_name);
    return order ? order : strcmp(a->function->name, b->function->name);
}

static char *distinct_name(const struct function *function, const struct function *twin)
{
    if (strcmp(function->name, twin->name) != 0)
        return xstrdup(function->name);
    if (function->file)
        return formatted("%s (%s:%u)", function->name, file_name(function->file), function->line);
    return formatted("%s (%s)", function->name, function->module ? function->module : "no module");
}

/* Rows that would look alike get back what tells them apart. */
static void name_rows(row_list *rows)
{
    ARRAY_EACH (listed, *rows)
        listed->short_name = shorten_name(listed->function->name);
    ARRAY_SORT(*rows, compare_by_short_name);
    for (size_t start = 0, end; start < rows->count; start = end) {
        struct listed_row *run = rows->items;
        for (end = start + 1;
             end < rows->count && strcmp(run[end].short_name, run[start].short_name) == 0;)
            end++;
        for (size_t i = start; end - start > 1 && i < end; i++) {
            bool like_next = i + 1 < end && (i == start || strcmp(run[i].function->name,
                                                                  run[i + 1].function->name) == 0);
            free(run[i].short_name);
            run[i].short_name =
                distinct_name(run[i].function, run[like_next ? i + 1 : i - 1].function);
        }
    }
}

static row_list choose_rows(const struct sheet *sheet, const struct report_settings *settings,
                            struct row *group_sums)
{
    row_list rows = {0};
    ARRAY_EACH (row, sheet->table->rows) {
        const struct function *function = &sheet->model->catalog.functions.items[row->function];
        struct row *sum = &group_sums[function->group];
        sum->time.sum += row->time.sum;
        sum->calls += row->calls;
        for (int event = 0; event < MAX_COUNTERS; event++)
            sum->events[event] += row->events[event];
        if (settings->shows_all_rows || !row_is_small(sheet->table, row, SMALLEST_EVENT_SHARE))
            *ARRAY_ADD(rows) = (struct listed_row){row, function, sum, NULL};
    }
    ARRAY_SORT(rows, compare_by_time);
    if (settings->is_brief && !settings->shows_all_rows)
        rows.count = MIN(rows.count, BRIEF_ROWS);
    name_rows(&rows);
    ARRAY_SORT(rows, compare_by_group);
    return rows;
}

static void print_table(FILE *out, struct sheet sheet, const struct report_settings *settings)
{
    const word_list *group_names = &sheet.model->catalog.groups->names;
    AUTO_FREE struct row *group_sums = xcalloc(group_names->count, sizeof *group_sums);
    row_list rows = choose_rows(&sheet, settings, group_sums);
    double hidden = sheet.table->total.time.sum;
    add_headings(&sheet);
    add_row(&sheet, 0, xstrdup("Total"), &sheet.table->total);
    ARRAY_EACH (listed, rows) {
        if (listed == rows.items || listed->group_sum != listed[-1].group_sum)
            add_row(&sheet, 1, xstrdup(group_names->items[listed->function->group]),
                    listed->group_sum);
        add_row(&sheet, 2, listed->short_name, listed->row);
        hidden -= listed->row->time.sum;
    }
    grid_print(out, &sheet.lines);
    if (rows.count < sheet.table->rows.count)
        fprintf(out, "Not shown: %zu small row%s, %.1f%% together; -T shows all.\n",
                sheet.table->rows.count - rows.count,
                sheet.table->rows.count - rows.count > 1 ? "s" : "",
                100 * MAX(hidden, 0) / MAX(sheet.table->total.time.sum, 1e-9));
    if (sheet.has_noise)
        fputs("~ marks an imbalance that sampling noise alone could give.\n", out);
    free(rows.items);
}

static void print_title(FILE *out, int number, enum clock_kind clock, const struct model *model,
                        const struct program *program)
{
    static const char *const titles[CLOCK_KINDS][2] = {
        [CLOCK_WALL] = {"Profile by Function Group and Function", "Wall time of the main thread"},
        [CLOCK_CPU] = {"CPU Time of All Threads by Function Group and Function",
                       "CPU time of all threads and processes"}};
    fprintf(out, "\nTable %d:  %s\n%s, in seconds%s", number, titles[clock][0], titles[clock][1],
            program->ranks.count > 1 ? "; mean over ranks" : "");
    if (model->programs.count > 1) {
        rank_set ranks = {0};
        ARRAY_EACH (rank, program->ranks)
            rank_set_append(&ranks, *rank);
        AUTO_FREE char *phrase = ranks_phrase(&ranks);
        AUTO_FREE char *name = text_printable(program->name);
        fprintf(out, "; program %s on %s", name, phrase);
        free(ranks.items);
    }
    fputs("\n\n", out);
}

void write_profile_view(FILE *out, const struct model *model,
                        const struct report_settings *settings)
{
    int number = 0;
    ARRAY_EACH (program, model->programs)
        for (int clock = 0; clock < CLOCK_KINDS; clock++) {
            const struct table *table = &program->tables[clock];
            if (clock == CLOCK_CPU &&
                program->other_threads_cpu <= NOTABLE_OTHER_WORK * table->total.time.sum)
                continue;
            print_title(out, ++number, clock, model, program);
            print_table(out, (struct sheet){.model = model, .program = program, .table = table},
                        settings);
        }
    if (settings->is_brief)
        return;
    write_call_summaries(out, model);
    if (model->overview.ranks_ended < model->overview.ranks.count && model->positions.count)
        write_now_view(out, model, settings);
}
