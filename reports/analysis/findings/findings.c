#include "reports/analysis/findings/inquiry.h"
#include "symbolize/demangle.h"

enum { MOST_FINDINGS = 5 };

static const double LEAST_SECONDS = 0.02;

bool inquiry_matters(const struct inquiry *inquiry, double seconds, double least_share)
{
    return seconds >= MAX(least_share * (inquiry->wall - inquiry->without_cores), LEAST_SECONDS);
}

void inquiry_add(struct inquiry *inquiry, const char *kind, double seconds, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = vformatted(format, arguments);
    va_end(arguments);
    seconds = MIN(seconds, inquiry->wall);
    *ARRAY_ADD(inquiry->findings) =
        (struct finding){kind,
                         seconds > 0 ? formatted("%s could save up to %.2f s (%.0f%% of the run).",
                                                 text, seconds, 100 * seconds / inquiry->wall)
                                     : concat(text, ".", NULL),
                         .seconds = seconds};
}

char *inquiry_name(const struct inquiry *inquiry, uint32_t function)
{
    return shorten_name(model_function(inquiry->model, function)->name);
}

uint32_t inquiry_top_mpi_function(const struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    const struct function_profile *top = NULL;
    ARRAY_EACH (profile, model->profiles) {
        const struct function *function = model_function(model, profile - model->profiles.items);
        if (function_is_mpi(function) && !is_startup_name(function->name) &&
            profile->charged.sum > (top ? top->charged.sum : 0))
            top = profile;
    }
    return top ? top - model->profiles.items : NO_FUNCTION;
}

static void find_few_samples(struct inquiry *inquiry)
{
    double samples = inquiry->model->samples;
    if (samples < FEW_SAMPLES)
        inquiry_add(inquiry, "few_samples", 0,
                    "Too few samples: %.0f cannot rank functions, and finding a 10%% share to "
                    "within 2 points takes 900; run longer, or raise -F",
                    samples);
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    if (a->comes_first != b->comes_first)
        return COMPARE(b->comes_first, a->comes_first);
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds) : strcmp(a->kind, b->kind);
}

bool findings_are_sought(const struct model *model)
{
    const struct selection *selection = &model->selection;
    return !selection_filters_time(selection) && !selection->metric && !selection->keeps_leaves;
}

finding_list findings_of(const struct model *model)
{
    /* Causes come before their effects, since the first finding to explain some seconds gets them.
     */
    static void (*const searches[])(struct inquiry *) = {
        /* clang-format off */
        find_blas_threads,
        find_lack_of_cores,
        find_tiny_io,
        find_slow_imports,
        find_gil_queue,
        find_shared_gpu,
        find_gpu_copies,
        find_tiny_launches,
        find_idle_gpu,
        find_imbalance,
        find_moving_imbalance,
        find_tiny_messages,
        find_late_partner,
        find_mpi_wait,
        find_slower_steps,
        find_reference_blas,
        find_unoptimised_code,
        find_idle_threads,
        find_narrow_vectors,
        find_long_start_up,
        find_scalar_loop,
        find_growing_memory,
        find_few_samples,
        /* clang-format on */
    };
    struct inquiry inquiry = {.model = model,
                              .sample_seconds = typical_sample_seconds(model->overview.first)};
    if (!findings_are_sought(model))
        return inquiry.findings;
    ARRAY_EACH (summary, model->summaries.ranks) {
        inquiry.wall = MAX(inquiry.wall, summary->times.wall);
        inquiry.work.seconds += summary->times.work / (double)model->summaries.ranks.count;
    }
    inquiry.waiting.seconds = MAX(inquiry.wall - inquiry.work.seconds, 0);
    if (!time_axis_absence(model)) {
        inquiry.epochs = epoch_profile_of(model, time_axis_clock(model));
        inquiry.stages = stages_cut(inquiry.epochs);
    }
    TABLE_EACH (search, searches)
        (*search)(&inquiry);
    free(inquiry.epochs);
    free(inquiry.stages.items);
    claims_free(&inquiry.claims);
    ARRAY_SORT(inquiry.findings, compare_findings);
    while (inquiry.findings.count > MOST_FINDINGS)
        free(inquiry.findings.items[--inquiry.findings.count].text);
    return inquiry.findings;
}

void findings_free(finding_list *findings)
{
    ARRAY_EACH (finding, *findings)
        free(finding->text);
    free(findings->items);
}
