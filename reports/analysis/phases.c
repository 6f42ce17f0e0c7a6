/* -O phases: the run, cut where its profile changes. */
#include <math.h>

#include "reports/analysis/efficiency_columns.h"
#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"
#include "reports/analysis/time_axis/phase_cuts.h"
#include "reports/analysis/time_axis/phase_efficiency.h"

enum { STRIP_COLUMNS = 64, STRIP_MARGIN = 12, USUAL_FUNCTIONS = 5 };

static const double LEAST_FUNCTION_SHARE = 0.02;

struct phase_view {
    struct analysis analysis;
    enum clock_kind clock;
};

static phase_list phases_of(const struct phase_view *view)
{
    AUTO_FREE struct epoch_profile *profile = epoch_profile_of(view->analysis.model, view->clock);
    return phases_cut(profile);
}

static struct epoch_range whole_run(const struct model *model)
{
    return (struct epoch_range){0, history_grid(&model->history)->count};
}

static void fill_strip(struct table *table, const void *context)
{
    const struct model *model = ((const struct phase_view *)context)->analysis.model;
    phase_list phases = phases_of(context);
    size_t width = MIN(STRIP_COLUMNS, terminal_room(STRIP_MARGIN)), phase = 0;
    double start = time_axis_edge(model, 0), length = epoch_range_seconds(model, whole_run(model));
    char strip[STRIP_COLUMNS + 1] = "";
    for (size_t column = 0; column < width; column++) {
        double time = start + length * ((double)column + 0.5) / (double)width;
        while (phase + 1 < phases.count && time > time_axis_edge(model, phases.items[phase].end))
            phase++;
        strip[column] = phase_letter(phase);
    }
    table_add_row(table, xstrdup("Time -->"));
    table_put_text(table, strip);
    free(phases.items);
}

/* The wait for a core says nothing of what the program did. */
static uint32_t top_function(const struct phase_view *view, struct epoch_range phase)
{
    const struct model *model = view->analysis.model;
    function_times times = functions_in_range(model, phase, view->clock);
    uint32_t top = NO_FUNCTION;
    ARRAY_EACH (time, times)
        if (top == NO_FUNCTION && !function_is_wait_for_core(model, time->function))
            top = time->function;
    free(times.items);
    return top;
}

static void fill_phases(struct table *table, const void *context)
{
    const struct phase_view *view = context;
    const struct model *model = view->analysis.model;
    phase_list phases = phases_of(view);
    AUTO_LABELS struct labels labels = labels_new(model);
    ARRAY_EACH (phase, phases)
        labels_show(&labels, top_function(view, *phase));
    ARRAY_EACH (phase, phases) {
        uint32_t top = top_function(view, *phase);
        const char letter[] = {phase_letter(phase - phases.items), '\0'};
        double seconds = epoch_range_seconds(model, *phase);
        double bytes =
            epoch_series_max(&model->history.peaks[HISTORY_MEMORY], phase->first, phase->end);
        table_add_row(table, xstrdup(top == NO_FUNCTION ? "--" : label_of(&labels, top)));
        table_put_text(table, letter);
        table_put_number(table, time_axis_edge(model, phase->first));
        table_put_number(table, time_axis_edge(model, phase->end));
        table_put_text(table, function_name(model, top));
        table_put_number(table, seconds);
        table_put_number(table, percent_of(seconds, epoch_range_seconds(model, whole_run(model))));
        table_put_number(table, bytes > 0 ? bytes : NAN);
        table_put_number(table, bytes > 0 ? bytes / 1e6 : NAN);
        put_efficiency(table, efficiency_in_range(model, *phase));
    }
    table_add_hint(table, phases.count == 1
                              ? "The profile does not change enough to cut the run."
                              : "--window START-END gives any other view of one phase.");
    free(phases.items);
}

static void add_phase_table(table_list *tables, const struct phase_view *view)
{
    const struct model *model = view->analysis.model;
    struct table *table = table_new(tables, "phases", NULL, model->overview.ranks.count);
    struct efficiency whole = model_efficiency(model, 0);
    table->label_heading = xstrdup("Top Function");
    table->is_listed = table->is_main = true;
    TABLE_COLUMN(table, .key = "phase", .heading = "Phase", .is_identity = true);
    TABLE_COLUMN(table, "start", "Start", COLUMN_SECONDS, .is_statistic = true, .decimals = 2);
    TABLE_COLUMN(table, "end", "End", COLUMN_SECONDS, .is_statistic = true, .decimals = 2);
    TABLE_COLUMN(table, .key = "top_function", .is_identity = true);
    TABLE_COLUMN(table, .key = "seconds", .kind = COLUMN_SECONDS, .is_sampled = true);
    TABLE_COLUMN(table, .heading = "Time%", .kind = COLUMN_PERCENT);
    TABLE_COLUMN(table, .key = "peak_memory_bytes", .kind = COLUMN_BYTES, .is_statistic = true);
    TABLE_COLUMN(table, .heading = "Peak\nMB", .kind = COLUMN_COUNT, .is_statistic = true);
    TABLE_EACH (factor, efficiency_factors)
        TABLE_COLUMN(table, factor->key, isnan(*factor_in(&whole, factor)) ? NULL : factor->heading,
                     COLUMN_RATIO, .group = "efficiency");
    table_defer(table, fill_phases, view, sizeof *view);
}

static size_t count_shown(const struct phase_view *view, const function_times *times, double total)
{
    size_t count = 0;
    while (count < times->count && (view->analysis.settings->shows_all_rows ||
                                    (count < USUAL_FUNCTIONS &&
                                     times->items[count].seconds >= LEAST_FUNCTION_SHARE * total)))
        count++;
    return count;
}

static void add_function_rows(struct table *table, const struct phase_view *view,
                              struct labels *labels, struct epoch_range phase, char letter)
{
    const struct model *model = view->analysis.model;
    double total = epoch_range_sum(history_on_clock(model, NULL, view->clock), phase);
    function_times times = functions_in_range(model, phase, view->clock);
    size_t shown = count_shown(view, &times, total);
    table->omitted_rows += times.count - shown;
    table_add_row(table, formatted("Phase %c", letter))->is_remark = true;
    table_put_absent(table);
    table_put_absent(table);
    table_put_number(table, 100);
    table_put_number(table, total / (double)table->ranks);
    for (size_t i = 0; i < shown; i++) {
        table_add_row(table, xstrdup(label_of(labels, times.items[i].function)))->level = 2;
        table_put_text(table, (char[]){letter, '\0'});
        table_put_text(table, function_name(model, times.items[i].function));
        table_put_number(table, percent_of(times.items[i].seconds, total));
        table_put_number(table, times.items[i].seconds / (double)table->ranks);
    }
    free(times.items);
}

static void fill_functions(struct table *table, const void *context)
{
    const struct phase_view *view = context;
    const struct model *model = view->analysis.model;
    phase_list phases = phases_of(view);
    AUTO_LABELS struct labels labels = labels_new(model);
    ARRAY_EACH (phase, phases) {
        function_times times = functions_in_range(model, *phase, view->clock);
        double total = epoch_range_sum(history_on_clock(model, NULL, view->clock), *phase);
        for (size_t i = 0, shown = count_shown(view, &times, total); i < shown; i++)
            labels_show(&labels, times.items[i].function);
        free(times.items);
    }
    table->omitted_rows = 0;
    ARRAY_EACH (phase, phases)
        add_function_rows(table, view, &labels, *phase, phase_letter(phase - phases.items));
    free(phases.items);
}

static void add_function_table(table_list *tables, const struct phase_view *view)
{
    struct table *table = measured_table(tables, view->analysis.model, "phase_functions",
                                         "Top Functions of Each Phase", view->clock, "");
    table->label_heading = xstrdup("Function");
    TABLE_COLUMN(table, .key = "phase", .is_identity = true);
    add_name_column(table);
    TABLE_COLUMN(table, "percent", "Time%", .kind = COLUMN_PERCENT);
    TABLE_COLUMN(table, "time", "Time", COLUMN_SECONDS, .is_mean = true, .is_sampled = true);
    table_defer(table, fill_functions, view, sizeof *view);
}

static void add_strip(table_list *tables, const struct phase_view *view)
{
    struct table *table = table_new(tables, NULL, "Phases", 1);
    table->caption = formatted(
        "Cut where the profile changes, to the nearest %.2g s; memory is the largest process's",
        epoch_grid_seconds(history_grid(&view->analysis.model->history)));
    table->layout = LAYOUT_FIELDS;
    TABLE_COLUMN(table, .heading = "Phases");
    table_defer(table, fill_strip, view, sizeof *view);
}

void analyse_phases(const struct analysis *analysis, table_list *tables)
{
    const struct model *model = analysis->model;
    const char *absence = time_axis_absence(model);
    if (absence) {
        struct table *table = table_new(tables, "phases", NULL, 1);
        table->absence = xstrdup(absence);
        table->is_listed = table->is_main = true;
        return;
    }
    struct phase_view view = {*analysis,
                              chosen_clock(model, analysis->settings, time_axis_clock(model))};
    add_strip(tables, &view);
    add_phase_table(tables, &view);
    add_function_table(tables, &view);
}
