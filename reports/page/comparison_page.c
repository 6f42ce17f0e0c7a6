/* The page of a comparison: its JSON for the summary and the charts, and then its tables. */
#include "reports/compare/comparison_header.h"
#include "reports/page/page.h"
#include "reports/page/page_tables.h"

struct error *write_html_comparison(FILE *out, const struct comparison *comparison,
                                    const struct report_settings *settings)
{
    static const char *const only_in_tables[] = {FUNCTIONS_KEY,       REGIONS_KEY,     TOTALS_KEY,
                                                 "scaling.functions", "scaling.paths", NULL};
    /* The page can sort and filter, so it hides no small rows. */
    struct report_settings with_all_rows = *settings;
    with_all_rows.shows_all_rows = true;
    with_all_rows.is_brief = false;
    struct json_writer writer = page_begin(out);
    json_writer_open(&writer, "comparison", '{');
    write_comparison_members(&writer, comparison, &with_all_rows, only_in_tables);
    json_writer_open(&writer, "tables", '[');
    table_list header = comparison_header_tables(comparison);
    table_list tables = comparison_shown_tables(comparison, &with_all_rows);
    write_page_tables(&writer, "header", &header, true, MOST_PAGE_ROWS);
    write_page_tables(&writer, "changes", &tables, false, MOST_PAGE_ROWS);
    tables_free(&header);
    tables_free(&tables);
    json_writer_close(&writer, ']');
    json_writer_close(&writer, '}');
    page_end(&writer);
    return NULL;
}
