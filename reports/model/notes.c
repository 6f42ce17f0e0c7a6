#include "reports/model/notes.h"

#include "reports/model/small_paths.h"

/* Less is not worth a line of the report. */
static const double LEAST_SHARE = 0.1, LEAST_SECONDS = 0.2;

static void note_bounds(const struct model *model, word_list *notes)
{
    if (model->has_small_paths)
        *ARRAY_ADD(*notes) = small_paths_note(model);
    if (model->calls.has_small_paths)
        *ARRAY_ADD(*notes) =
            xstrdup("the counted calls have too many paths to keep, so the smallest are listed "
                    "as " SMALL_PATHS_NAME "; totals by function and by site are whole");
    if (model->calls.has_too_many_sites)
        *ARRAY_ADD(*notes) = xstrdup("the counted calls have too many callers to look through "
                                     "wrappers, so each site is the one nearest to its call");
}

static void note_whole_run_scalars(const struct model *model, word_list *notes)
{
    AUTO_FREE char *labels = xstrdup("");
    ARRAY_EACH (measure, model->overview.measures)
        if (measure->is_of_whole_run && measure->total.sum != 0)
            labels = reconcat(labels, labels, *labels ? ", " : "", measure->label, NULL);
    if (*labels)
        *ARRAY_ADD(*notes) =
            concat("these are of the whole run, not of the window: ", labels, NULL);
}

static void note_filters(const struct model *model, word_list *notes)
{
    if (model->selection.window.is_set)
        note_whole_run_scalars(model, notes);
    if (model->selection.window.is_set && model->overview.call_groups)
        *ARRAY_ADD(*notes) = xstrdup("the counts of -g are of the whole run, so a window leaves "
                                     "them out; for calls over time, record with prun -t");
    if (model->regions.are_sampled && regions_exist(model))
        *ARRAY_ADD(*notes) =
            xstrdup("regions are measured exactly only over the whole run, in time and events; "
                    "here they have what was sampled in them, and no calls");
    if (model->calls.has_sites_only)
        *ARRAY_ADD(*notes) =
            xstrdup("some counted calls were recorded without their stacks, so they are under a "
                    "function only if it made them itself");
}

static void note_unsampled_work(const struct model *model, word_list *notes)
{
    double all = measures_total(&model->overview.measures, CPU_MEASURE).sum;
    double unsampled = model->unsampled_others_cpu;
    if (unsampled >= LEAST_SECONDS && unsampled >= LEAST_SHARE * all)
        *ARRAY_ADD(*notes) = formatted(
            "%.0f%% of the CPU time is " NOT_SAMPLED_NAME " in other threads or processes: they "
            "were too brief, or out of prun's reach, as behind sudo, unshare or env -i; put prun "
            "right before the program that does the work",
            100 * unsampled / all);
}

/* How much more time its counted calls took than its row of wall time has, for each rank. */
static double time_beyond_row(const struct model *model, const struct call_row *row)
{
    double shown = row->function < model->profiles.count
                       ? model->profiles.items[row->function].charged.sum
                       : 0;
    double least = LEAST_SHARE * model->overview.wall.sum;
    /* A function that the profile does not show has only one time. */
    if (row->is_repeat || shown < least / 10 || row->time.sum - shown < MAX(least, shown / 4))
        return 0;
    return (row->time.sum - shown) / (double)model->overview.ranks.count;
}

static void note_two_times(const struct model *model, word_list *notes)
{
    const struct call_row *top = NULL;
    double gap = LEAST_SECONDS, ranks = (double)model->overview.ranks.count;
    ARRAY_EACH (row, model->calls.by[BY_FUNCTION].rows)
        if (time_beyond_row(model, row) > gap) {
            gap = time_beyond_row(model, row);
            top = row;
        }
    if (!top)
        return;
    double others = top->other_threads_seconds / ranks;
    double queued = model->waiting_for_core.sum / ranks;
    AUTO_FREE char *reason =
        others >= gap / 2 ? formatted("%.2f s of them were on other threads", others)
        : queued >= (gap - others) / 2
            ? formatted("a call is timed from entry to return, and the profile has %.2f s "
                        "as " WAITING_FOR_CORE_NAME,
                        queued)
            : xstrdup("a call is timed from entry to return, and the profile has some of that in "
                      "other rows; -O ct shows which");
    *ARRAY_ADD(*notes) =
        formatted("%s has %.2f s in the profile and %.2f s among the counted calls: %s",
                  model_function(model, top->function)->name, top->time.sum / ranks - gap,
                  top->time.sum / ranks, reason);
}

void model_add_notes(const struct model *model, word_list *notes)
{
    note_bounds(model, notes);
    note_filters(model, notes);
    note_unsampled_work(model, notes);
    if (!model->selection.metric && !selection_filters_time(&model->selection))
        note_two_times(model, notes);
}
