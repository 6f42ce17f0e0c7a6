#include "reports/output.h"

const struct format output_formats[] = {
    {"text", write_text, write_text_comparison, 0},
    {"json", write_json, write_json_comparison, NEEDS_TIME},
    {"folded", write_folded, NULL, 0},
    {"csv", write_csv, write_csv_comparison, NEEDS_TIME},
    {"html", write_html, write_html_comparison, NEEDS_TIME},
    {"pprof", write_pprof, NULL, NEEDS_LINES | NEEDS_FILE},
    {"cali", write_cali, NULL, NEEDS_TIME},
    {"hatchet", write_hatchet, NULL, NEEDS_RANK_VALUES | NEEDS_TIME},
    {"chrome", write_chrome, NULL, NEEDS_TIMELINE | NEEDS_TIME},
    {"otf2", write_otf2, NULL, NEEDS_TIMELINE | NEEDS_FOLDER | NEEDS_TIME},
    {0},
};

const struct view output_views[] = {
    {"profile", NULL, write_profile_view, "functions", 0},
    {"calltree", "ct", write_calltree_view, "calltree", 0},
    {"calltree+src", "ct+src", write_calltree_view, NULL, NEEDS_LINES},
    {"callers", "ca", write_callers_view, NULL, 0},
    {"callers+src", "ca+src", write_callers_view, NULL, NEEDS_LINES},
    {"lines", "profile+src", write_lines_view, "lines", 0},
    {"load_balance", "lb", write_load_balance_view, "per_rank", 0},
    {"runtime-report", "regions", write_runtime_report_view, "regions", 0},
    {"events", NULL, write_events_view, NULL, NEEDS_TIMELINE},
    {"mpi", NULL, write_calls_view, "mpi.sites", NEEDS_TIME},
    {"omp", NULL, write_calls_view, "omp.regions", NEEDS_TIME},
    {"pthread", NULL, write_calls_view, "pthread.sites", NEEDS_TIME},
    {"io", NULL, write_calls_view, "io.files", NEEDS_TIME},
    {"heap", NULL, write_calls_view, "heap.sites", NEEDS_TIME},
    {"counters", "hwpc", write_counters_view, "functions", NEEDS_TIME},
    {"threads", NULL, write_threads_view, "threads", NEEDS_TIME},
    {"now", NULL, write_now_view, "now", 0},
    {0},
};

unsigned report_clock(const struct report *report, unsigned usual)
{
    if (report->settings->clock != CLOCK_NOT_CHOSEN)
        return report->settings->clock;
    return report->model->selection.event ? CLOCK_CPU : usual;
}
