/* prun-report: says where the time went in an experiment that prun recorded. */
#include "base/job.h"
#include "base/terminal.h"
#include "base/text.h"
#include "reports/cli/request.h"
#include "reports/cli/unheeded.h"
#include "reports/merge/load.h"
#include "reports/merge/selection_check.h"

enum { EXIT_REGRESSION = 1, EXIT_ERROR = 2 };

static void fail_on(const struct error *error)
{
    if (!error)
        return;
    progress_clear();
    fprintf(stderr, "prun-report: %s\n", text_printable(error->message));
    exit(EXIT_ERROR);
}

static void fail_to_write(const char *path)
{
    fail_on(error_from_errno("cannot write %s: %m", path ? path : "the report"));
}

/* Called once the input is known to be good, so that an error stays the only line. */
static void warn_of_unheeded(const struct request *request, struct run_traits runs)
{
    word_list warnings = unheeded_options(request, runs);
    ARRAY_EACH (warning, warnings) {
        AUTO_FREE char *text = text_printable(*warning);
        fprintf(stderr, "prun-report: warning: %s\n", text);
    }
    word_list_free(&warnings);
}

static FILE *open_output(const char *path)
{
    FILE *out = path ? fopen(path, "we") : stdout;
    if (!out)
        fail_to_write(path);
    terminal_detect(out);
    return out;
}

static void close_output(FILE *out, const char *path)
{
    if (ferror(out) || fclose(out) != 0)
        fail_to_write(path);
}

static struct model load(struct name_library *names, const struct groups *groups,
                         struct selection selection, unsigned needs)
{
    selection.by_line = needs & NEEDS_LINES;
    struct model model = model_new(names, groups, &selection);
    model.keeps_rank_values = needs & NEEDS_RANK_VALUES;
    fail_on(model_load(&model));
    fail_on(selection_check(&model));
    if ((needs & NEEDS_TIMELINE) && !model.overview.timeline.ranks)
        fail_on(error_new("'%s' has no timeline; record one with prun -t", names->folder));
    return model;
}

static int report_on_one(const struct request *request, const struct groups *groups)
{
    const struct report_settings *settings = &request->settings;
    struct name_library names = name_library_of(request->words[0]);
    unsigned needs = request_needs(request);
    bool needs_both = needs & ~settings->format->needs & NEEDS_LINES;
    struct model model =
        load(&names, groups, request->selection, needs_both ? needs & ~NEEDS_LINES : needs);
    struct model by_line =
        needs_both ? load(&names, groups, request->selection, NEEDS_LINES) : model;
    warn_of_unheeded(request, (struct run_traits){.has_regions = regions_exist(&model)});
    FILE *out = needs & NEEDS_FOLDER ? NULL : open_output(settings->output_path);
    fail_on(settings->format->write(&(struct report){out, &model, &by_line, settings}));
    progress_clear();
    name_library_close(&names);
    if (out)
        close_output(out, settings->output_path);
    if (needs_both)
        model_free(&by_line);
    model_free(&model);
    return 0;
}

static int merge_own_batches(const struct request *request, const struct groups *groups)
{
    struct job job = job_detect();
    struct name_library names = name_library_of(request->words[0]);
    struct model model = model_new(&names, groups, &request->selection);
    size_t batches;
    unsigned tasks = MAX(job.size, job.rank + 1);
    fail_on(model_merge_batches(&model, job.rank, tasks, &batches));
    name_library_close(&names);
    model_free(&model);
    AUTO_FREE char *word = text_shell_word(request->words[0]);
    if (job.rank != 0)
        return 0;
    warn_of_unheeded(request, (struct run_traits){0});
    fprintf(stderr,
            "prun-report: %zu batch%s of ranks over %u task%s; when all have ended, run: "
            "prun-report %s\n",
            batches, batches == 1 ? "" : "es", tasks, plural(tasks), word);
    return 0;
}

static int compare(const struct request *request, const struct groups *groups)
{
    const struct report_settings *settings = &request->settings;
    struct comparison comparison = {.request = request->comparison};
    /* Only the main thread is compared. */
    struct selection selection = request->selection;
    selection.threads = (rank_set){0};
    for (int i = 0; i < request->word_count; i++)
        fail_on(comparison_read(&comparison, request->words[i], groups, &selection));
    fail_on(comparison_make(&comparison));
    warn_of_unheeded(request, (struct run_traits){.saved_report = comparison.saved_report});
    FILE *out = open_output(settings->output_path);
    settings->format->write_comparison(out, &comparison, settings);
    close_output(out, settings->output_path);
    size_t index;
    const json_t *regression, *regressions = json_object_get(comparison.result, "regressions");
    /* Where the report goes to a file or a program, the job's log still says why it failed. */
    if (settings->output_path || settings->format != output_formats)
        json_array_foreach (regressions, index, regression) {
            AUTO_FREE char *text = text_printable(fact_text(regression, "text"));
            fprintf(stderr, "prun-report: regression: %s\n", text);
        }
    int status = json_array_size(regressions) ? EXIT_REGRESSION : 0;
    comparison_free(&comparison);
    return status;
}

int main(int argc, char **argv)
{
    static struct request request;
    static struct groups groups;
    json_object_seed(0);
    fail_on(request_parse(argc, argv, &request));
    if (request.lists_groups) {
        warn_of_unheeded(&request, (struct run_traits){0});
        return fputs(builtin_group_rules, stdout) < 0 ? EXIT_ERROR : 0;
    }
    fail_on(groups_load(&groups, request.groups_path));
    return (request.compares ? compare
            : request.merges ? merge_own_batches
                             : report_on_one)(&request, &groups);
}
