/* The page of one run. types.d.ts describes its data as `RunData`. */
#include "base/text.h"
#include "reports/analysis/findings/findings.h"
#include "reports/page/page.h"
#include "reports/page/page_profiles.h"
#include "reports/page/page_ranks.h"
#include "reports/page/page_timeline.h"
#include "reports/page/page_views.h"

static const char *first_measure(const struct report *report)
{
    return !report->model->selection.metric && report_clock(report, CLOCK_WALL) == CLOCK_CPU
               ? CPU_MEASURE
               : model_measure(report->model)->name;
}

struct error *write_html(const struct report *report)
{
    struct model *in_time = report->model_in_time;
    struct report_settings usual = {.clock = CLOCK_NOT_CHOSEN};
    struct json_writer writer = page_begin(report->out);
    json_writer_put(&writer, "folder", text_to_json(in_time->folder));
    json_writer_open(&writer, "report", '{');
    write_report_members(&writer, &(struct report){NULL, in_time, in_time, in_time, &usual},
                         (const char *[]){"findings", NULL});
    json_writer_close(&writer, '}');
    json_writer_put(&writer, "seeksFindings", json_boolean(findings_are_sought(in_time)));
    json_writer_put(&writer, "measure", text_to_json(first_measure(report)));
    write_page_profiles(&writer, report->model);
    json_writer_put(&writer, "ranks", page_ranks(in_time));
    json_writer_put(&writer, "peers", page_peers(in_time));
    write_page_views(&writer, report);
    write_page_axis(&writer, report);
    json_writer_put(&writer, "timeline",
                    in_time->overview.timeline.ranks ? page_timeline(in_time) : NULL);
    page_end(&writer);
    return NULL;
}
