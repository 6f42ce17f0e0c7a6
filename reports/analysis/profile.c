/* The default view: time by group and function, the top calls of each group, and the findings. */
#include <math.h>

#include "reports/analysis/calls.h"
#include "reports/analysis/findings/findings.h"
#include "reports/analysis/functions.h"
#include "reports/analysis/gpu.h"
#include "reports/analysis/measure.h"
#include "reports/analysis/pools.h"
#include "reports/analysis/summary.h"
#include "reports/analysis/time_by_function.h"

static bool has_table(const struct analysis *analysis, const struct program *program, unsigned kind)
{
    const struct model *model = analysis->model;
    unsigned clock = chosen_clock(model, analysis->settings, CLOCK_NOT_CHOSEN);
    if (kind >= TABLE_REGIONS)
        return program->tables[kind].total.calls > 0 ||
               (kind == TABLE_REGIONS && regions_come_first(model));
    return clock == CLOCK_NOT_CHOSEN ? kind == CLOCK_WALL || other_threads_matter(program)
                                     : kind == clock;
}

static void fill_findings(struct table *table, const void *context)
{
    finding_list findings = findings_of(((const struct analysis *)context)->model);
    ARRAY_EACH (finding, findings) {
        table_add_row(table, xstrdup(finding->text));
        table_put_text(table, finding->kind);
        table_put_text(table, finding->text);
        table_put_number(table, finding->seconds > 0 ? round(finding->seconds * 1e6) / 1e6 : NAN);
    }
    findings_free(&findings);
}

static void add_findings(const struct analysis *analysis, table_list *tables)
{
    struct table *table = table_new(tables, "findings", "Findings", 1);
    table->layout = LAYOUT_SENTENCES;
    table->is_listed = table->is_left_out_if_empty = table->is_repeat = true;
    TABLE_COLUMN(table, .key = "kind", .is_identity = true);
    TABLE_COLUMN(table, .key = "text");
    TABLE_COLUMN(table, .key = "seconds", .kind = COLUMN_SECONDS, .is_statistic = true);
    defer_to(table, fill_findings, analysis);
}

void analyse_profile(const struct analysis *analysis, table_list *tables)
{
    static const unsigned orders[2][TABLE_KINDS] = {
        {CLOCK_WALL, TABLE_REGIONS, CLOCK_CPU, TABLE_SIDE_REGIONS},
        {TABLE_REGIONS, CLOCK_WALL, CLOCK_CPU, TABLE_SIDE_REGIONS}};
    const struct model *model = analysis->model;
    int number = 0, order = regions_come_first(model);
    if (measures_time(model) && !selection_filters_stacks(&model->selection))
        add_summary_lines(analysis, tables)->is_repeat = true;
    ARRAY_EACH (program, model->programs)
        TABLE_EACH (kind, orders[order])
            if (has_table(analysis, program, *kind))
                add_time_by_function(analysis, tables, program, *kind, ++number);
    add_function_list(analysis, tables)->is_main = true;
    if (!analysis->settings->is_brief && measures_time(model)) {
        size_t first = tables->count;
        if (named_pools_matter(model))
            add_pools(analysis, tables)->is_listed = false;
        add_device_summaries(analysis, tables);
        add_call_summaries(analysis, tables);
        if (model->overview.ranks_ended < model->overview.ranks.count && model->positions.count)
            analyse_now(analysis, tables);
        for (size_t i = first; i < tables->count; i++)
            tables->items[i]->is_repeat = true;
    }
    add_findings(analysis, tables);
}
