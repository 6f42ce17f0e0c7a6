/* prun-report: says where the time went in an experiment that prun recorded. */
#include "base/job.h"
#include "base/terminal.h"
#include "base/text.h"
#include "reports/cli/compare_runs.h"
#include "reports/cli/streams.h"
#include "reports/merge/load.h"
#include "reports/merge/selection_check.h"

static struct model load(struct name_library *names, const struct groups *groups,
                         struct selection selection, unsigned needs, unsigned clock)
{
    selection.by_line = needs & NEEDS_LINES;
    struct model model = model_new(names, groups, &selection);
    model.keeps_rank_values = needs & NEEDS_RANK_VALUES;
    model.breakdown.is_kept = needs & NEEDS_BREAKDOWN;
    model.breakdown.is_of_main_thread = clock == CLOCK_WALL;
    fail_on(model_load(&model));
    fail_on(selection_check(&model));
    if ((needs & NEEDS_TIMELINE) && !model.overview.timeline.ranks)
        fail_on(error_new("'%s' has no timeline; record one with prun -t", names->folder));
    return model;
}

/* A metric or a window changes all of a model, so one that does not apply must not reach it. */
static struct selection heeded_selection(const struct request *request)
{
    struct selection selection = request->selection;
    if (!(request_heeds(request) & HEEDS_METRIC))
        selection.metric = NULL;
    if (!(request_heeds(request) & HEEDS_WINDOW))
        selection.window = (struct time_window){0};
    return selection;
}

static int report_on_one(const struct request *request, const struct groups *groups)
{
    struct report_settings heeded = request->settings, *settings = &heeded;
    heeded.is_brief &= (request_heeds(request) & HEEDS_BRIEF) != 0;
    struct name_library names = name_library_of(request->words[0]);
    unsigned needs = request_needs(request), further_needs = needs & ~request->format->needs;
    struct selection selection = heeded_selection(request), in_time = selection;
    in_time.metric = NULL;
    unsigned first_needs = needs & ~(further_needs & NEEDS_LINES);
    struct model models[3] = {load(&names, groups, selection, first_needs, settings->clock)},
                 *last = models;
    struct report report = {NULL, models, models, models, settings};
    if (further_needs & NEEDS_LINES)
        *(report.model_by_line = ++last) =
            load(&names, groups, selection, NEEDS_LINES, settings->clock);
    if (selection.metric && (needs & NEEDS_TIME))
        *(report.model_in_time = ++last) = load(&names, groups, in_time, 0, settings->clock);
    warn_of_unheeded(request,
                     (struct run_traits){.has_regions = regions_exist(models),
                                         .prints_list = request->format->write == write_csv &&
                                                        csv_prints_list(&report)});
    report.out = needs & NEEDS_FOLDER ? NULL : open_output(settings->output_path);
    fail_on(request->format->write(&report));
    progress_clear();
    name_library_close(&names);
    if (report.out)
        close_output(report.out, settings->output_path);
    for (struct model *model = models; model <= last; model++)
        model_free(model);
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
    return (request.compares ? compare_runs
            : request.merges ? merge_own_batches
                             : report_on_one)(&request, &groups);
}
