/* The text report: the header, then the chosen views. */
#include "reports/analysis/header.h"
#include "reports/render/report.h"
#include "reports/render/table_text.h"

static void print_and_free(FILE *out, table_list tables)
{
    print_tables(out, &tables);
    tables_free(&tables);
}

struct error *write_text(const struct report *report)
{
    struct analysis analysis = report_analysis(report, true);
    print_and_free(report->out, header_tables(&analysis));
    ARRAY_EACH (view, report->settings->views)
        print_and_free(report->out, view_tables(*view, &analysis));
    return NULL;
}
