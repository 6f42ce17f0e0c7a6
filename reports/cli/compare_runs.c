#include "reports/cli/compare_runs.h"

#include "base/text.h"
#include "reports/cli/streams.h"

int compare_runs(const struct request *request, const struct groups *groups)
{
    const struct report_settings *settings = &request->settings;
    struct comparison comparison = {.request = request->comparison};
    fail_on(comparison_make(&comparison, request->words, request->word_count, groups,
                            &request->selection, settings));
    warn_of_unheeded(request, (struct run_traits){.comparison = &comparison});
    FILE *out = open_output(settings->output_path);
    fail_on(request->format->write_comparison(out, &comparison, settings));
    close_output(out, settings->output_path);
    /* Where the report goes to a file or a program, the job's log still says why it failed. */
    if (settings->output_path || request->format != output_formats)
        ARRAY_EACH (regression, comparison.regressions) {
            AUTO_FREE char *text = text_printable(regression->text);
            fprintf(stderr, "prun-report: regression: %s\n", text);
        }
    /* CSV has no place for them. */
    if (request->format->write_comparison == write_csv_comparison)
        ARRAY_EACH (note, comparison.notes) {
            AUTO_FREE char *text = text_printable(*note);
            fprintf(stderr, "prun-report: warning: %s\n", text);
        }
    int status = comparison.regressions.count ? EXIT_REGRESSION : 0;
    comparison_free(&comparison);
    return status;
}
