/* -O events: each region's begin and end, with the thread's counts at that instant. */
#include "base/text.h"
#include "reports/analysis/cells.h"
#include "reports/timeline/timeline.h"

enum { USUAL_ROWS = 10000, LEAST_COUNT_WIDTH = 14 };

struct printer {
    struct timeline_sink sink;
    const struct report *report;
    size_t rows;
};

static int column_width(const struct overview_event *event)
{
    return (int)MAX(strlen(event->name), LEAST_COUNT_WIDTH);
}

static void print_step(struct timeline_sink *sink, const struct track *track,
                       struct timeline_frame frame, bool begins)
{
    struct printer *printer = (struct printer *)sink;
    const struct report *report = printer->report;
    const struct model *model = report->model;
    if (!frame.region || !model->regions.nodes.items[frame.region].is_selected ||
        (printer->rows++ >= USUAL_ROWS && !report->settings->shows_all_rows))
        return;
    fprintf(report->out, "%14.9f %6u %8u %-5s", (double)track->time_ns / 1e9, track->rank,
            track->tid, begins ? "begin" : "end");
    ARRAY_EACH (event, model->overview.events) {
        AUTO_FREE char *count =
            track->has_counts
                ? formatted("%.0f", track->events[event - model->overview.events.items])
                : xstrdup("--");
        if (event->counting_ranks)
            fprintf(report->out, " %*s", column_width(event), count);
    }
    AUTO_FREE char *label = text_printable(model_function(model, frame.function)->name);
    fprintf(report->out, " %*s%s\n", 2 * (int)track->stack.count, "", label);
}

void write_events_view(const struct report *report, const struct view *view)
{
    (void)view;
    FILE *out = report->out;
    print_title(out, "Region Events");
    print_paragraph(
        out, "",
        "Seconds since the run began, in order within each thread; counts are the thread's so far");
    fprintf(out, "\n%14s %6s %8s %-5s", "Time", "Rank", "Thread", "Event");
    ARRAY_EACH (event, report->model->overview.events) {
        AUTO_FREE char *name = text_printable(event->name);
        if (event->counting_ranks)
            fprintf(out, " %*s", column_width(event), name);
    }
    fputs(" Region\n", out);
    struct printer printer = {.sink = {.step = print_step, .skips_samples = true},
                              .report = report};
    timeline_replay(report->model, &printer.sink, SIZE_MAX);
    if (!printer.rows)
        fputs("This run has no regions.\n", out);
    else if (printer.rows > USUAL_ROWS && !report->settings->shows_all_rows)
        fprintf(out, "Not shown: %zu more; -T shows all.\n", printer.rows - USUAL_ROWS);
}
