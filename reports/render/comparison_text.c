/* A comparison as text: a header, its tables, and its verdict. */
#include "reports/compare/comparison_header.h"
#include "reports/render/comparison_formats.h"
#include "reports/render/table_text.h"

static void print_verdict(FILE *out, const struct comparison *comparison)
{
    fputc('\n', out);
    ARRAY_EACH (regression, comparison->regressions) {
        fputs(styled(STYLE_BAD), out);
        print_field(out, "Regression:", "%s", regression->text);
        fputs(styled(STYLE_PLAIN), out);
    }
    if (!comparison->regressions.count)
        print_field(out, "Passed:", "nothing that matters is significantly %s by over %g%%",
                    comparison->whole->first->quantity.unit == MEASURED_IN_SECONDS ? "slower"
                                                                                   : "larger",
                    100 * comparison->request.threshold);
}

struct error *write_text_comparison(FILE *out, const struct comparison *comparison,
                                    const struct report_settings *settings)
{
    table_list header = comparison_header_tables(comparison);
    print_tables(out, &header);
    tables_free(&header);
    table_list tables = comparison_shown_tables(comparison, settings);
    print_tables(out, &tables);
    tables_free(&tables);
    if (comparison->request.has_threshold)
        print_verdict(out, comparison);
    return NULL;
}
