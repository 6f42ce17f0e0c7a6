/* -O events: each region's begin and end, with the thread's counts at that instant. */
#include <math.h>

#include "reports/analysis/labels.h"
#include "reports/analysis/measure.h"
#include "reports/timeline/timeline.h"

enum { USUAL_ROWS = 10000, LEAST_COUNT_WIDTH = 14 };

struct event_log {
    struct timeline_sink sink;
    const struct analysis *analysis;
    struct table *table;
    size_t hidden;
};

static void add_step(struct timeline_sink *sink, const struct track *track,
                     struct timeline_frame frame, bool begins)
{
    struct event_log *log = (struct event_log *)sink;
    struct table *table = log->table;
    const struct model *model = log->analysis->model;
    const struct time_window *window = &model->selection.window;
    double time = (double)track->time_ns / 1e9;
    if (!frame.region || !model->regions.nodes.items[frame.region].is_selected ||
        (window->is_set && (time < window->from || time > window->to)))
        return;
    bool is_hidden = table->row_count >= USUAL_ROWS && !log->analysis->settings->shows_all_rows;
    log->hidden += is_hidden;
    if (is_hidden && log->analysis->is_for_people)
        return;
    struct row *row = table_add_row(table, xstrdup(function_name(model, frame.function)));
    row->indent = track->stack.count;
    row->is_hidden = is_hidden;
    table_put_number(table, time);
    table_put_number(table, track->rank);
    table_put_number(table, track->tid);
    table_put_text(table, begins ? "begin" : "end");
    table_put_text(table, timeline_frame_name(model, frame));
    table_put_number(table, (double)track->stack.count);
    for (size_t event = 0; event < model->overview.events.count; event++)
        if (model->overview.events.items[event].counting_ranks)
            table_put_number(table, track->has_counts ? track->events[event] : NAN);
}

static void fill_events(struct table *table, const void *context)
{
    struct event_log log = {{.step = add_step, .skips_samples = true}, context, table, 0};
    timeline_replay(log.analysis->model, &log.sink, SIZE_MAX);
    if (!table->row_count)
        table_add_note(table, log.analysis->model->selection.window.is_set
                                  ? "No region begins or ends in this window."
                                  : "This run has no regions.");
    if (log.hidden)
        table_add_hint(table, "Not shown: %zu more; -T shows all.", log.hidden);
}

void analyse_events(const struct analysis *analysis, table_list *tables)
{
    struct table *table = table_new(tables, "region_events", "Region Events", 1);
    table->caption = xstrdup(
        "Seconds since the run began, in order within each thread; counts are the thread's so far");
    table->label_heading = xstrdup("Region");
    table->layout = LAYOUT_LOG;
    TABLE_COLUMN(table, "time", "Time", COLUMN_SECONDS, .is_statistic = true, .decimals = 9,
                 .width = 14);
    TABLE_COLUMN(table, "rank", "Rank", COLUMN_INTEGER, .width = 6);
    TABLE_COLUMN(table, "thread", "Thread", COLUMN_INTEGER, .width = 8);
    TABLE_COLUMN(table, "event", "Event", .width = -5);
    TABLE_COLUMN(table, .key = "name");
    TABLE_COLUMN(table, .key = "depth", .kind = COLUMN_INTEGER);
    ARRAY_EACH (event, analysis->model->overview.events)
        if (event->counting_ranks)
            TABLE_COLUMN(table, event->name, event->name, COLUMN_COUNT, .unit = event->name,
                         .group = "events", .is_statistic = true, .is_bare = true,
                         .width = LEAST_COUNT_WIDTH);
    defer_to(table, fill_events, analysis);
}
