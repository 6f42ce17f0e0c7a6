#include "reports/cli/output.h"

enum {
    ROWS = HEEDS_ROLLUP | HEEDS_FILTERS,
    STACKS = HEEDS_MEASURE | HEEDS_FILTERS,
    TREE = HEEDS_ROLLUP | STACKS,
    CHANGES = HEEDS_ROLLUP | HEEDS_PARTS,
};

const struct format output_formats[] = {
    {"text", write_text, write_text_comparison, 0, HEEDS_VIEW | HEEDS_ALL_ROWS | HEEDS_BRIEF, ~0U,
     CHANGES | HEEDS_ALL_ROWS | HEEDS_BRIEF},
    {"json", write_json, write_json_comparison, NEEDS_TIME, ROWS | HEEDS_ALL_ROWS, 0, CHANGES},
    {"folded", write_folded, NULL, 0, STACKS, 0, 0},
    {"csv", write_csv, write_csv_comparison, NEEDS_TIME, HEEDS_VIEW | HEEDS_ALL_ROWS, ROWS,
     CHANGES | HEEDS_VIEW},
    {"html", write_html, write_html_comparison, NEEDS_TIME, ROWS, 0, CHANGES},
    {"pprof", write_pprof, NULL, NEEDS_LINES | NEEDS_FILE, STACKS, 0, 0},
    {"cali", write_cali, NULL, NEEDS_TIME, ROWS | HEEDS_CLOCK, 0, 0},
    {"hatchet", write_hatchet, NULL, NEEDS_RANK_VALUES | NEEDS_TIME, ROWS | HEEDS_CLOCK, 0, 0},
    {"chrome", write_chrome, NULL, NEEDS_TIMELINE | NEEDS_TIME, HEEDS_ROLLUP, 0, 0},
    {"otf2", write_otf2, NULL, NEEDS_TIMELINE | NEEDS_FOLDER | NEEDS_TIME, HEEDS_ROLLUP, 0, 0},
    {0},
};

const struct view output_views[] = {
    {"profile", NULL, write_profile_view, "functions", 0,
     TREE | HEEDS_EACH_RANK | HEEDS_COUNTED_ROWS, "functions"},
    {"calltree", "ct", write_calltree_view, "calltree", 0, TREE, "paths"},
    {"calltree+src", "ct+src", write_calltree_view, NULL, NEEDS_LINES, TREE, NULL},
    {"callers", "ca", write_callers_view, NULL, 0, TREE, NULL},
    {"callers+src", "ca+src", write_callers_view, NULL, NEEDS_LINES, TREE, NULL},
    {"lines", "profile+src", write_lines_view, "lines", 0, STACKS, NULL},
    {"load_balance", "lb", write_load_balance_view, "per_rank", 0, TREE | HEEDS_EACH_RANK, NULL},
    {"runtime-report", "regions", write_runtime_report_view, "regions", 0, TREE, "regions"},
    {"events", NULL, write_events_view, NULL, NEEDS_TIMELINE, HEEDS_REGION, NULL},
    {"mpi", NULL, write_calls_view, "mpi.sites", NEEDS_TIME, HEEDS_FILTERS, NULL},
    {"omp", NULL, write_calls_view, "omp.regions", NEEDS_TIME, HEEDS_FILTERS, NULL},
    {"pthread", NULL, write_calls_view, "pthread.sites", NEEDS_TIME, HEEDS_FILTERS, NULL},
    {"io", NULL, write_calls_view, "io.files", NEEDS_TIME, HEEDS_FILTERS, NULL},
    {"heap", NULL, write_calls_view, "heap.sites", NEEDS_TIME, HEEDS_FILTERS, NULL},
    {"counters", "hwpc", write_counters_view, "functions", NEEDS_TIME, ROWS, NULL},
    {"threads", NULL, write_threads_view, "threads", NEEDS_TIME, ROWS, NULL},
    {"now", NULL, write_now_view, "now", 0, HEEDS_ROLLUP, NULL},
    {0},
};

unsigned report_clock(const struct report *report, unsigned usual)
{
    if (report->settings->clock != CLOCK_NOT_CHOSEN)
        return report->settings->clock;
    return report->model->selection.event ? CLOCK_CPU : usual;
}
