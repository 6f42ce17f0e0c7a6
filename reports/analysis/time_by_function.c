#include "reports/analysis/time_by_function.h"

#include <math.h>

#include "reports/analysis/caveats.h"
#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"

static const double SMALLEST_EVENT_SHARE = 0.05, SMALLEST_OWN_SHARE = 0.04;

/* Up to this many regions are all shown, however small: someone marked each of them. */
enum { BRIEF_ROWS = 10, FEW_REGIONS = 30 };

enum { LEVEL_TOTAL, LEVEL_GROUP, LEVEL_FUNCTION, LEVEL_RANK };

struct listing {
    struct analysis analysis;
    const struct program *program;
    unsigned kind;
    const struct time_table *times;
};

struct listed_row {
    const struct time_row *row;
    const struct function *function;
    const struct time_row *group_sum;

    bool is_hidden;
};

typedef ARRAY(struct listed_row) row_list;

static bool event_has_column(const struct model *model, const struct overview_event *event)
{
    return event->counting_ranks && measures_time(model);
}

static void add_columns(struct table *table, const struct listing *listing)
{
    const struct model *model = listing->analysis.model;
    AUTO_FREE char *imbalance = concat("Imb.\n", amount_heading(model), NULL);
    AUTO_FREE char *percent = concat("Imb.\n", percent_heading(model), NULL);
    struct column mean = amount_column(model, "mean", amount_heading(model));
    mean.is_sampled &= listing->kind < TABLE_REGIONS;
    add_name_column(table);
    table_add_column(table, percent_column(model));
    table_add_column(table, mean);
    table_add_column(table, statistic_column(model, "imbalance", imbalance));
    TABLE_COLUMN(table, "imbalance_percent", percent, .kind = COLUMN_PERCENT);
    TABLE_COLUMN(table, .key = "imbalance_is_noise", .kind = COLUMN_FLAG);
    TABLE_COLUMN(table, "calls", "Calls", COLUMN_COUNT, .is_summed = true, .decimals = 1);
    ARRAY_EACH (event, model->overview.events)
        if (event_has_column(model, event))
            TABLE_COLUMN(table, event->name, event->name, COLUMN_COUNT, .unit = event->name,
                         .group = "events", .is_summed = true, .is_sampled = mean.is_sampled);
}

/* Returns whether it could be noise. */
static bool put_imbalance(struct table *table, const struct time_row *row, bool has_imbalance)
{
    double mean = row->time.sum / (double)table->ranks, max = MAX(row->time.max, mean);
    bool is_noise = has_imbalance && row->samples > 0 &&
                    imbalance_is_noise(mean, max, table->ranks, time_row_sample_weight(row));
    table_put_number(table, has_imbalance ? max - mean : NAN);
    table_put_number(table, has_imbalance ? imbalance_percent(mean, max, table->ranks) : NAN)
        ->is_noise = is_noise;
    table_put_number(table, has_imbalance ? (double)is_noise : NAN);
    return is_noise;
}

/* For a row that is at `level`. Returns whether its imbalance could be noise. */
static bool put_cells(struct table *table, const struct listing *listing, int level,
                      const char *name, const struct time_row *row, unsigned group)
{
    const struct model *model = listing->analysis.model;
    bool is_untimed = row->is_throttled && row->time.sum == 0;
    table_put_text(table, name);
    table_put_number(table,
                     is_untimed ? NAN : percent_of(row->time.sum, listing->times->total.time.sum));
    table_put_number(table, is_untimed ? NAN : row->time.sum / (double)table->ranks);
    bool is_noise = put_imbalance(table, row, level == LEVEL_FUNCTION && table->ranks > 1);
    table_put_number(table, row->calls > 0 ? row->calls : NAN);
    /* A wrapped call reads no counters, so its events stay in the region around it. */
    bool has_counts = listing->kind < TABLE_REGIONS || (group == GROUP_USER && !row->is_throttled);
    for (size_t event = 0; event < model->overview.events.count; event++)
        if (event_has_column(model, &model->overview.events.items[event]))
            table_put_number(table,
                             has_counts || row->events[event] > 0 ? row->events[event] : NAN);
    return is_noise;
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

/* A job that seldom has a core would otherwise have no row but that wait. */
static bool matters_with_core(const struct listing *listing, const struct time_row *row)
{
    const struct model *model = listing->analysis.model;
    double own = model->contexts.items[0].inclusive[CLOCK_WALL].sum - model->waiting_for_core.sum;
    return listing->kind == CLOCK_WALL && measures_time(model) &&
           !selection_filters_stacks(&model->selection) && row->time.sum > SMALLEST_OWN_SHARE * own;
}

static bool is_hidden(const struct listing *listing, const struct time_row *row, unsigned group)
{
    const struct report_settings *settings = listing->analysis.settings;
    bool is_marked = listing->kind >= TABLE_REGIONS && group == GROUP_USER &&
                     (listing->times->rows.count <= FEW_REGIONS || row->is_throttled);
    return !settings->shows_all_rows && !is_marked && !matters_with_core(listing, row) &&
           !(settings->shows_counted_rows && row->calls > 0) &&
           time_row_is_small(listing->times, row, SMALLEST_EVENT_SHARE);
}

static row_list choose_rows(const struct listing *listing, struct time_row *group_sums)
{
    const struct report_settings *settings = listing->analysis.settings;
    row_list rows = {0};
    ARRAY_EACH (row, listing->times->rows) {
        const struct function *function = model_function(listing->analysis.model, row->subject);
        struct time_row *sum = &group_sums[function->group];
        sum->time.sum += row->time.sum;
        sum->calls += row->calls;
        for (int event = 0; event < MAX_COUNTERS; event++)
            sum->events[event] += row->events[event];
        bool is_empty =
            row->time.sum == 0 && row->calls == 0 && time_row_is_small(listing->times, row, 0);
        bool hides = is_hidden(listing, row, function->group);
        if (!is_empty && !(hides && listing->analysis.is_for_people))
            *ARRAY_ADD(rows) = (struct listed_row){row, function, sum, hides};
    }
    ARRAY_SORT(rows, compare_by_time);
    if (settings->is_brief && !settings->shows_all_rows)
        rows.count = MIN(rows.count, BRIEF_ROWS);

    ARRAY_SORT(rows, compare_by_group);
    return rows;
}

/* -s pe=ALL */
static void add_ranks(struct table *table, const struct listing *listing,
                      const struct listed_row *listed)
{
    const struct model *model = listing->analysis.model;
    const rank_list *ranks = &listing->program->ranks;
    AUTO_FREE double *amounts = xcalloc(ranks->count + 1, sizeof *amounts);
    ARRAY_EACH (value, model->rank_values)
        if (value->subject == listed->row->subject && value->kind == listing->kind &&
            &model->programs.items[value->program] == listing->program)
            amounts[rank_list_find(ranks, value->rank)] = value->self;
    for (size_t i = 0, parent = table->row_count; i < ranks->count; i++) {
        struct row *row = table_add_row(table, formatted(" pe.%u", ranks->items[i]));
        row->level = LEVEL_RANK;
        row->parent = parent;
        row->is_hidden = listed->is_hidden;
        table_put_text(table, row->label + 1);
        table_put_number(
            table, percent_of(amounts[i], listing->times->total.time.sum / (double)ranks->count));
        table_put_number(table, amounts[i]);
    }
}

/* `first` is the largest of its group. */
static void add_group(struct table *table, const struct listing *listing, const row_list *rows,
                      const struct listed_row *first)
{
    const char *name = listing->analysis.model->catalog.groups->names.items[first->function->group];
    struct row *row = table_add_row(table, xstrdup(name));
    row->parent = 1;
    row->is_hidden = true;
    for (const struct listed_row *listed = first;
         listed < rows->items + rows->count && listed->group_sum == first->group_sum; listed++)
        row->is_hidden &= listed->is_hidden;
    put_cells(table, listing, LEVEL_GROUP, name, first->group_sum, first->function->group);
}

static void note_hidden(struct table *table, const struct listing *listing, const row_list *rows)
{
    size_t count = listing->times->rows.count;
    double whole = listing->times->total.time.sum, time = whole;
    ARRAY_EACH (listed, *rows) {
        count -= !listed->is_hidden;
        time -= listed->is_hidden ? 0 : listed->row->time.sum;
    }
    if (count && !listing->analysis.settings->shows_all_rows)
        table_add_hint(table, "Not shown: %zu small row%s, %.1f%% together; -T shows all.", count,
                       plural((double)count), 100 * MAX(time, 0) / MAX(whole, 1e-9));
}

static void fill_functions(struct table *table, const void *context)
{
    const struct listing *listing = context;
    const struct time_row *total = &listing->times->total;
    AUTO_FREE struct time_row *group_sums =
        xcalloc(listing->analysis.model->catalog.groups->names.count, sizeof *group_sums);
    row_list rows = choose_rows(listing, group_sums);
    AUTO_LABELS struct labels labels = labels_new(listing->analysis.model);
    ARRAY_EACH (listed, rows)
        labels_show(&labels, listed->row->subject);
    add_total_row(table);
    put_cells(table, listing, LEVEL_TOTAL, "Total", total, GROUP_USER);
    bool has_noise = false, has_throttled = false;
    size_t group_row = 0;
    ARRAY_EACH (listed, rows) {
        if (listed == rows.items || listed->group_sum != listed[-1].group_sum) {
            add_group(table, listing, &rows, listed);
            group_row = table->row_count;
        }
        bool is_throttled = listed->row->is_throttled;
        struct row *row = table_add_row(table, concat(label_of(&labels, listed->row->subject),
                                                      is_throttled ? " (throttled)" : "", NULL));
        row->level = LEVEL_FUNCTION;
        row->parent = group_row;
        row->is_hidden = listed->is_hidden;
        has_noise |= put_cells(table, listing, LEVEL_FUNCTION, listed->function->name, listed->row,
                               listed->function->group) &&
                     !listed->is_hidden;
        has_throttled |= is_throttled;
        if (listing->analysis.settings->shows_ranks)
            add_ranks(table, listing, listed);
    }
    note_hidden(table, listing, &rows);
    if (has_noise)
        table_add_hint(table, "~ marks an imbalance that sampling noise alone could give.");
    if (has_throttled)
        table_add_note(table, "A throttled function is so brief that it was only counted; its "
                              "time is in its caller's row.");
    free(rows.items);
}

static char *program_phrase(const struct model *model, const struct program *program)
{
    if (model->programs.count < 2)
        return xstrdup("");
    rank_set ranks = {0};
    ARRAY_EACH (rank, program->ranks)
        rank_set_append(&ranks, *rank);
    char *phrase = ranks_phrase(&ranks);
    free(ranks.items);
    return reconcat(phrase, "; program ", program->name, " on ", phrase, NULL);
}

void add_time_by_function(const struct analysis *analysis, table_list *tables,
                          const struct program *program, unsigned kind, int number)
{
    static const struct {
        const char *key, *title, *more;
    } kinds[TABLE_KINDS] = {
        [CLOCK_WALL] = {"main_thread", "Profile by Function Group and Function", ""},
        [CLOCK_CPU] = {"all_threads", "CPU Time of All Threads by Function Group and Function", ""},
        [TABLE_REGIONS] = {"main_regions", "Profile by Function Group and Function, from Regions",
                           "; exact and exclusive; Total has the calls of regions"},
        [TABLE_SIDE_REGIONS] = {"other_regions",
                                "Regions on Other Threads, and Ranges that Overlap", ""}};
    const struct model *model = analysis->model;
    bool is_other_metric = !measures_time(model) && kind == CLOCK_CPU;
    AUTO_FREE char *title =
        formatted("Table %d:  %s", number, kinds[is_other_metric ? CLOCK_WALL : kind].title);
    AUTO_FREE char *phrase = program_phrase(model, program);
    AUTO_FREE char *more = concat(kinds[kind].more, phrase, NULL);
    struct table *table = measured_table(tables, model, kinds[kind].key, title,
                                         kind == CLOCK_CPU ? CLOCK_CPU : CLOCK_WALL, more);
    if (kind == TABLE_SIDE_REGIONS)
        table->caption =
            reconcat(table->caption, "Exact, and summed over a rank's threads", more, NULL);
    table->label_heading = xstrdup("Group\n Function");
    table->is_tree = true;
    name_program(table, model, program);
    struct listing listing = {*analysis, program, kind, &program->tables[kind]};
    add_columns(table, &listing);
    table_defer(table, fill_functions, &listing, sizeof listing);
}
