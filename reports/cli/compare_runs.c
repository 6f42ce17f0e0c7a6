#include "reports/cli/compare_runs.h"

#include "base/text.h"
#include "reports/cli/streams.h"

int compare_runs(const struct request *request, const struct groups *groups)
{
    const struct report_settings *settings = &request->settings;
    struct comparison comparison = {.request = request->comparison};
    /* Only the main thread is compared. */
    struct selection selection = request->selection;
    selection.threads = (rank_set){0};
    selection.event = NULL;
    for (int i = 0; i < request->word_count; i++)
        fail_on(comparison_read(&comparison, request->words[i], groups, &selection));
    fail_on(comparison_make(&comparison));
    warn_of_unheeded(request, (struct run_traits){.saved_report = comparison.saved_report});
    FILE *out = open_output(settings->output_path);
    request->format->write_comparison(out, &comparison, settings);
    close_output(out, settings->output_path);
    size_t index;
    const json_t *regression, *regressions = json_object_get(comparison.result, "regressions");
    /* Where the report goes to a file or a program, the job's log still says why it failed. */
    if (settings->output_path || request->format != output_formats)
        json_array_foreach (regressions, index, regression) {
            AUTO_FREE char *text = text_printable(fact_text(regression, "text"));
            fprintf(stderr, "prun-report: regression: %s\n", text);
        }
    int status = json_array_size(regressions) ? EXIT_REGRESSION : 0;
    comparison_free(&comparison);
    return status;
}
