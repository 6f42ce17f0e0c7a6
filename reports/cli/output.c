#include "reports/cli/output.h"

#include "reports/export/exports.h"
#include "reports/page/page.h"

enum {
    TABLES = HEEDS_VIEW | HEEDS_ALL_ROWS,
    CHANGES = HEEDS_VIEW | HEEDS_TREE,
};

const struct format output_formats[] = {
    {"text", write_text, write_text_comparison, 0, TABLES | HEEDS_BRIEF,
     CHANGES | HEEDS_ALL_ROWS | HEEDS_BRIEF},
    {"json", write_json, write_json_comparison, NEEDS_TIME, TABLES | HEEDS_ROWS | HEEDS_METRIC,
     CHANGES},
    {"folded", write_folded, NULL, 0, HEEDS_STACKS, 0},
    {"csv", write_csv, write_csv_comparison, 0, TABLES | HEEDS_TABLE, CHANGES | HEEDS_TABLE},
    {"html", write_html, write_html_comparison, NEEDS_TIME | NEEDS_BREAKDOWN | NEEDS_ALL_VIEWS,
     TABLES | HEEDS_TREE, CHANGES},
    {"pprof", write_pprof, NULL, NEEDS_LINES | NEEDS_FILE, HEEDS_STACKS, 0},
    {"cali", write_cali, NULL, 0, HEEDS_TREE, 0},
    {"hatchet", write_hatchet, NULL, NEEDS_RANK_VALUES, HEEDS_TREE, 0},
    {"chrome", write_chrome, NULL, NEEDS_TIMELINE, HEEDS_ROLLUP, 0},
    {"otf2", write_otf2, NULL, NEEDS_TIMELINE | NEEDS_FOLDER, HEEDS_ROLLUP, 0},
    {0},
};

bool format_shows_views(const struct format *format, const struct report_settings *settings)
{
    return (format->heeds & HEEDS_VIEW) && (settings->names_views || format->write != write_json);
}
