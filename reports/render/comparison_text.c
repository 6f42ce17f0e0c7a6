/* A comparison as text: a header, its tables, and its verdict. */
#include "reports/compare/wording.h"
#include "reports/render/comparison_formats.h"
#include "reports/render/table_text.h"

static void print_total(FILE *out, const char *field, const struct total_change *total)
{
    const struct quantity *quantity = &total->first->quantity;
    const struct change *change = &total->change;
    AUTO_FREE char *difference = amount_with_unit(quantity, change->difference);
    AUTO_FREE char *low = amount_text(quantity, change->low);
    AUTO_FREE char *high = amount_with_unit(quantity, change->high);
    AUTO_FREE char *percent = percent_text(change);
    AUTO_FREE char *what =
        is_wall_time(quantity) ? xstrdup("") : concat(quantity->label, " ", NULL);
    print_field(out, field, "%s%s%s (%s), between %s%s and %s%s: %s", what,
                change->difference < 0 ? "" : "+", difference, percent, change->low < 0 ? "" : "+",
                low, change->high < 0 ? "" : "+", high, change_verdict(change, quantity));
}

static void print_header(FILE *out, const struct comparison *comparison)
{
    const struct total_change *wall = comparison->matching.totals.items;
    const size_t *runs = comparison->matching.runs;
    for (int is_new = 0; is_new < 2; is_new++)
        print_field(out, is_new ? "New:" : "Base:", "%s, %zu run%s, %.3f s",
                    comparison_side(comparison, is_new)->label, runs[is_new],
                    plural((double)runs[is_new]), is_new ? wall->change.now : wall->change.base);
    table_list tables = {0};
    const struct table *differences = add_differences(&tables, comparison);
    ARRAY_EACH (row, differences->rows)
        print_field(out, "Differs:", "%s", row->label);
    tables_free(&tables);
    print_total(out, "Wall time:", wall);
    if (comparison->whole != wall)
        print_total(out, "Metric:", comparison->whole);
    ARRAY_EACH (note, comparison->notes)
        print_field(out, "Note:", "%s", *note);
    if (MIN(runs[0], runs[1]) < 2)
        print_field(out, "Note:",
                    "the intervals assume a quiet machine; to measure its noise, give repeated "
                    "runs as A1,A2,A3");
}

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
    print_header(out, comparison);
    table_list tables = comparison_shown_tables(comparison, settings);
    print_tables(out, &tables);
    tables_free(&tables);
    if (comparison->request.has_threshold)
        print_verdict(out, comparison);
    return NULL;
}
