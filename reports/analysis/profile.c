/* The default view: time by group and function. */
#include "reports/analysis/caveats.h"
#include "reports/analysis/cells.h"
#include "reports/analysis/findings/findings.h"

static const double SMALLEST_EVENT_SHARE = 0.05;

/* Up to this many regions are all shown, however small: someone marked each of them. */
enum { BRIEF_ROWS = 10, FEW_REGIONS = 30 };

struct listing {
    const struct model *model;
    const struct program *program;
    unsigned kind;
    const struct time_table *table;
    grid lines;
    bool has_noise;
    bool has_throttled;
};

struct listed_row {
    const struct time_row *row;
    const struct function *function;
    const struct time_row *group_sum;
    char *short_name;
};

typedef ARRAY(struct listed_row) row_list;

static bool event_has_column(const struct listing *listing, const struct overview_event *event)
{
    return event->counting_ranks && !listing->model->selection.event;
}

static void add_headings(struct listing *listing)
{
    const char *amount = amount_heading(listing->model), *share = share_heading(listing->model);
    const char *const headings[2][6] = {{"Group", share, amount, "Imb.", "Imb.", "Calls"},
                                        {" Function", "", "", amount, share, ""}};
    TABLE_EACH (texts, headings) {
        grid_add_line(&listing->lines, -1, xstrdup((*texts)[0]));
        for (size_t i = 1; i < COUNT_OF(*texts); i++)
            grid_add_cell(&listing->lines, xstrdup((*texts)[i]));
        ARRAY_EACH (event, listing->model->overview.events)
            if (event_has_column(listing, event))
                grid_add_cell(&listing->lines, xstrdup(texts == headings ? event->name : ""));
    }
}

static void add_imbalance(struct listing *listing, const struct time_row *row)
{
    size_t ranks = listing->program->ranks.count;
    double mean = row->time.sum / (double)ranks, max = MAX(row->time.max, mean);
    bool is_noise =
        row->samples > 0 && imbalance_is_noise(mean, max, ranks, row->time.sum / row->samples);
    listing->has_noise |= is_noise;
    grid_add_cell(&listing->lines, amount_text(listing->model, max - mean));
    grid_add_cell(&listing->lines,
                  formatted("%s%.1f%%", is_noise ? "~" : "", imbalance_percent(mean, max, ranks)));
}

/* A wrapped call reads no counters, so its events stay in the region around it. */
static bool has_counts(const struct listing *listing, const struct time_row *row, unsigned group)
{
    return listing->kind < TABLE_REGIONS || (group == GROUP_USER && !row->is_throttled);
}

static void add_row(struct listing *listing, int level, char *label, const struct time_row *row,
                    unsigned group)
{
    double ranks = (double)listing->program->ranks.count, whole = listing->table->total.time.sum;
    grid_add_line(&listing->lines, level,
                  row->is_throttled ? reconcat(label, label, " (throttled)", NULL) : label);
    bool is_untimed = row->is_throttled && row->time.sum == 0;
    listing->has_throttled |= row->is_throttled;
    grid_add_cell(&listing->lines, is_untimed ? xstrdup("--") : share_text(row->time.sum, whole));
    grid_add_cell(&listing->lines,
                  is_untimed ? xstrdup("--") : amount_text(listing->model, row->time.sum / ranks));
    if (level == 2 && ranks > 1)
        add_imbalance(listing, row);
    for (int blank = level == 2 && ranks > 1 ? 0 : 2; blank; blank--)
        grid_add_cell(&listing->lines, xstrdup("--"));
    grid_add_cell(&listing->lines,
                  row->calls > 0 ? formatted("%.1f", row->calls / ranks) : xstrdup("--"));
    const struct overview *overview = &listing->model->overview;
    for (size_t event = 0; event < overview->events.count; event++)
        if (event_has_column(listing, &overview->events.items[event]))
            grid_add_cell(&listing->lines, has_counts(listing, row, group) || row->events[event] > 0
                                               ? count_text(row->events[event] / ranks)
                                               : xstrdup("--"));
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
        listed->short_name = row_label(listed->function);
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

static row_list choose_rows(const struct listing *listing, const struct report_settings *settings,
                            struct time_row *group_sums)
{
    row_list rows = {0};
    ARRAY_EACH (row, listing->table->rows) {
        const struct function *function = &listing->model->catalog.functions.items[row->subject];
        struct time_row *sum = &group_sums[function->group];
        sum->time.sum += row->time.sum;
        sum->calls += row->calls;
        for (int event = 0; event < MAX_COUNTERS; event++)
            sum->events[event] += row->events[event];
        bool is_marked = listing->kind >= TABLE_REGIONS && function->group == GROUP_USER &&
                         (listing->table->rows.count <= FEW_REGIONS || row->is_throttled);
        bool is_empty =
            row->time.sum == 0 && row->calls == 0 && time_row_is_small(listing->table, row, 0);
        if (!is_empty && (settings->shows_all_rows || is_marked ||
                          (settings->shows_counted_rows && row->calls > 0) ||
                          !time_row_is_small(listing->table, row, SMALLEST_EVENT_SHARE)))
            *ARRAY_ADD(rows) = (struct listed_row){row, function, sum, NULL};
    }
    ARRAY_SORT(rows, compare_by_time);
    if (settings->is_brief && !settings->shows_all_rows)
        rows.count = MIN(rows.count, BRIEF_ROWS);
    name_rows(&rows);
    ARRAY_SORT(rows, compare_by_group);
    return rows;
}

/* -s pe=ALL */
static void add_ranks(struct listing *listing, const struct time_row *row)
{
    const struct model *model = listing->model;
    const rank_list *ranks = &listing->program->ranks;
    AUTO_FREE double *amounts = xcalloc(ranks->count + 1, sizeof *amounts);
    ARRAY_EACH (value, model->rank_values)
        if (value->subject == row->subject && value->kind == listing->kind &&
            &model->programs.items[value->program] == listing->program)
            amounts[rank_list_find(ranks, value->rank)] = value->self;
    for (size_t i = 0; i < ranks->count; i++) {
        grid_add_line(&listing->lines, 3, formatted(" pe.%u", ranks->items[i]));
        grid_add_cell(&listing->lines, share_text(amounts[i], listing->table->total.time.sum /
                                                                  (double)ranks->count));
        grid_add_cell(&listing->lines, amount_text(model, amounts[i]));
    }
}

static void print_table(FILE *out, struct listing listing, const struct report_settings *settings)
{
    const word_list *group_names = &listing.model->catalog.groups->names;
    AUTO_FREE struct time_row *group_sums = xcalloc(group_names->count, sizeof *group_sums);
    row_list rows = choose_rows(&listing, settings, group_sums);
    double hidden = listing.table->total.time.sum;
    add_headings(&listing);
    add_row(&listing, 0, xstrdup("Total"), &listing.table->total, GROUP_USER);
    ARRAY_EACH (listed, rows) {
        if (listed == rows.items || listed->group_sum != listed[-1].group_sum)
            add_row(&listing, 1, xstrdup(group_names->items[listed->function->group]),
                    listed->group_sum, listed->function->group);
        add_row(&listing, 2, listed->short_name, listed->row, listed->function->group);
        if (settings->shows_ranks)
            add_ranks(&listing, listed->row);
        hidden -= listed->row->time.sum;
    }
    grid_print(out, &listing.lines);
    if (rows.count < listing.table->rows.count && !settings->shows_all_rows)
        fprintf(out, "Not shown: %zu small row%s, %.1f%% together; -T shows all.\n",
                listing.table->rows.count - rows.count,
                listing.table->rows.count - rows.count > 1 ? "s" : "",
                100 * MAX(hidden, 0) / MAX(listing.table->total.time.sum, 1e-9));
    if (listing.has_noise)
        fputs("~ marks an imbalance that sampling noise alone could give.\n", out);
    if (listing.has_throttled)
        print_paragraph(out, "",
                        "A throttled function is so brief that it was only counted; its time is in "
                        "its caller's row.");
    free(rows.items);
}

static void print_numbered_heading(FILE *out, int number, const struct listing *listing)
{
    static const char *const titles[TABLE_KINDS][2] = {
        [CLOCK_WALL] = {"Profile by Function Group and Function", ""},
        [CLOCK_CPU] = {"CPU Time of All Threads by Function Group and Function", ""},
        [TABLE_REGIONS] = {"Profile by Function Group and Function, from Regions",
                           "; exact and exclusive; Total has the calls of regions"},
        [TABLE_SIDE_REGIONS] = {"Regions on Other Threads, and Ranges that Overlap", ""}};
    const struct model *model = listing->model;
    bool is_event = model->selection.event && listing->kind == CLOCK_CPU;
    AUTO_FREE char *title =
        formatted("Table %d:  %s", number, titles[is_event ? CLOCK_WALL : listing->kind][0]);
    AUTO_FREE char *more = xstrdup(titles[listing->kind][1]);
    if (model->programs.count > 1) {
        rank_set ranks = {0};
        ARRAY_EACH (rank, listing->program->ranks)
            rank_set_append(&ranks, *rank);
        AUTO_FREE char *phrase = ranks_phrase(&ranks);
        more = reconcat(more, more, "; program ", listing->program->name, " on ", phrase, NULL);
        free(ranks.items);
    }
    if (listing->kind != TABLE_SIDE_REGIONS) {
        print_heading(out, model, title, listing->kind == CLOCK_CPU ? CLOCK_CPU : CLOCK_WALL, more);
        return;
    }
    print_title(out, "%s", title);
    print_paragraph(out, "Exact, and summed over a rank's threads", more);
    fputc('\n', out);
}

static bool has_table(const struct report *report, const struct program *program, unsigned kind)
{
    const struct model *model = report->model;
    unsigned clock = report_clock(report, CLOCK_NOT_CHOSEN);
    if (kind >= TABLE_REGIONS)
        return program->tables[kind].total.calls > 0 ||
               (kind == TABLE_REGIONS && regions_come_first(model));
    return clock == CLOCK_NOT_CHOSEN ? kind == CLOCK_WALL || other_threads_matter(program)
                                     : kind == clock;
}

static void print_findings(FILE *out, const struct model *model)
{
    finding_list findings = findings_of(model);
    if (findings.count)
        print_title(out, "Findings");
    ARRAY_EACH (finding, findings) {
        AUTO_FREE char *number = formatted("%td. ", finding - findings.items + 1);
        print_paragraph(out, number, finding->text);
    }
    findings_free(&findings);
}

void write_profile_view(const struct report *report, const struct view *view)
{
    static const unsigned orders[2][TABLE_KINDS] = {
        {CLOCK_WALL, TABLE_REGIONS, CLOCK_CPU, TABLE_SIDE_REGIONS},
        {TABLE_REGIONS, CLOCK_WALL, CLOCK_CPU, TABLE_SIDE_REGIONS}};
    const struct model *model = report->model;
    int number = 0, order = regions_come_first(model);
    ARRAY_EACH (program, model->programs)
        TABLE_EACH (kind, orders[order]) {
            struct listing listing = {.model = model,
                                      .program = program,
                                      .kind = *kind,
                                      .table = &program->tables[*kind]};
            if (!has_table(report, program, *kind))
                continue;
            print_numbered_heading(report->out, ++number, &listing);
            print_table(report->out, listing, report->settings);
        }
    if (!report->settings->is_brief && !model->selection.event) {
        write_call_summaries(report->out, model);
        if (model->overview.ranks_ended < model->overview.ranks.count && model->positions.count)
            write_now_view(report, view);
    }
    print_findings(report->out, model);
}
