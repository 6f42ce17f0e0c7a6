#include "reports/analysis/view.h"

#include "reports/analysis/measure.h"

const struct view views[] = {
#define VIEW(...) {__VA_ARGS__},
#include "reports/analysis/views.def"
#undef VIEW
    {0}};

void view_add_tables(const struct view *view, const struct analysis *analysis, table_list *tables)
{
    struct analysis own = *analysis;
    if (view->needs & NEEDS_LINES)
        own.model = analysis->model_by_line;
    else if (view->needs & NEEDS_TIME)
        own.model = analysis->model_in_time;
    view->analyse(&own, tables);
}

table_list view_tables(const struct view *view, const struct analysis *analysis)
{
    table_list tables = {0};
    view_add_tables(view, analysis, &tables);
    return tables;
}

table_list listed_tables(const struct analysis *analysis)
{
    table_list tables = {0};
    for (const struct view *view = views; view->name; view++)
        if (view_is_at_hand(view))
            view_add_tables(view, analysis, &tables);
    return tables;
}

bool view_is_at_hand(const struct view *view)
{
    return !(view->needs & ~NEEDS_TIME);
}

unsigned chosen_clock(const struct model *model, const struct report_settings *settings,
                      unsigned usual)
{
    if (settings->clock != CLOCK_NOT_CHOSEN)
        return settings->clock;
    return measures_time(model) ? usual : CLOCK_CPU;
}
