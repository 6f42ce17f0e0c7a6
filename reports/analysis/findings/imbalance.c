/* Ranks that have more work than the others, who then wait for them. */
#include "reports/analysis/caveats.h"
#include "reports/analysis/findings/inquiry.h"

static const double LEAST_SHARE = 0.05, LEAST_PART_OF_GAP = 0.1, MOST_OF_A_HOST = 0.75;

enum { MOST_CAUSES = 3 };

struct split {
    uint32_t program;
    double mean, max, threshold;
    size_t ranks, late_count;
    rank_set late;
    double late_work, other_work, other_mpi; /* means */
    uint32_t late_host;                      /* of the slowest */
    size_t late_on_host, ranks_on_host;
};

static void measure(const struct model *model, struct split *split)
{
    ARRAY_EACH (summary, model->summaries.ranks) {
        if (summary->program != split->program)
            continue;
        split->ranks++;
        split->mean += summary_own_work(&summary->times);
        if (summary_own_work(&summary->times) > split->max)
            split->late_host = summary->host;
        split->max = MAX(split->max, summary_own_work(&summary->times));
    }
    split->mean /= (double)MAX(split->ranks, 1);
    split->threshold = (split->mean + split->max) / 2;
}

static void part_ranks(const struct model *model, struct split *split)
{
    ARRAY_EACH (summary, model->summaries.ranks) {
        if (summary->program != split->program)
            continue;
        bool is_late = summary_own_work(&summary->times) > split->threshold;
        if (is_late)
            rank_set_append(&split->late,
                            model->overview.ranks.items[summary - model->summaries.ranks.items]);
        split->late_count += is_late;
        *(is_late ? &split->late_work : &split->other_work) += summary_own_work(&summary->times);
        split->other_mpi += is_late ? 0 : summary->times.mpi;
        split->ranks_on_host += summary->host == split->late_host;
        split->late_on_host += is_late && summary->host == split->late_host;
    }
    split->late_work /= (double)MAX(split->late_count, 1);
    split->other_work /= (double)MAX(split->ranks - split->late_count, 1);
    split->other_mpi /= (double)MAX(split->ranks - split->late_count, 1);
}

/* The functions in which the late ranks spend more than the others. */
static char *causes_text(const struct inquiry *inquiry, const struct split *split)
{
    const struct model *model = inquiry->model;
    size_t count = model->catalog.functions.count;
    AUTO_FREE double *more = xcalloc(count + 1, sizeof *more);
    ARRAY_EACH (summary, model->summaries.ranks) {
        double weight = summary_own_work(&summary->times) > split->threshold
                            ? 1 / (double)split->late_count
                            : -1 / (double)(split->ranks - split->late_count);
        for (uint32_t i = 0; summary->program == split->program && i < summary->row_count; i++) {
            const struct summary_row *row = &model->summaries.rows.items[summary->first_row + i];
            if (function_is_work(model_function(model, row->function)))
                more[row->function] += weight * row->seconds;
        }
    }
    char *text = xstrdup("");
    for (int named = 0; named < MOST_CAUSES; named++) {
        size_t top = count;
        for (size_t i = 0; i < count; i++)
            top = more[i] > more[top] ? i : top;
        if (more[top] <= LEAST_PART_OF_GAP * (split->late_work - split->other_work))
            break;
        AUTO_FREE char *name = inquiry_name(inquiry, top);
        AUTO_FREE char *cause = formatted("%s (+%.2f s)", name, more[top]);
        text = reconcat(text, text, named ? " and " : ", with the extra time in ", cause, NULL);
        more[top] = 0;
    }
    return *text ? text : reconcat(text, ", with the extra time spread over many functions", NULL);
}

static char *victims_text(const struct inquiry *inquiry, const struct split *split)
{
    uint32_t function = inquiry_top_mpi_function(inquiry);
    if (function == NO_FUNCTION || split->other_mpi < (split->late_work - split->other_work) / 4)
        return xstrdup("");
    AUTO_FREE char *name = inquiry_name(inquiry, function);
    return formatted(", which is why the others wait in %s", name);
}

static bool rank_is_late(const struct model *model, const struct split *split, unsigned rank)
{
    size_t index = rank_list_find(&model->overview.ranks, rank);
    return index < model->summaries.ranks.count &&
           model->summaries.ranks.items[index].program == split->program &&
           summary_own_work(&model->summaries.ranks.items[index].times) > split->threshold;
}

static void examine(struct inquiry *inquiry, uint32_t program)
{
    const struct model *model = inquiry->model;
    struct split split = {.program = program};
    measure(model, &split);
    double excess = split.max - split.mean;
    inquiry->imbalance_seconds +=
        excess * (double)split.ranks / (double)model->summaries.ranks.count;
    if (rank_is_late(model, &split, inquiry->slowest_io_rank))
        excess -= inquiry->io_excess;
    if (imbalance_is_noise(split.mean, split.max, split.ranks, inquiry->sample_seconds))
        return;
    claim_waiting(inquiry, excess);
    excess = claims_settle(inquiry, LEAST_SHARE);
    if (excess <= 0)
        return;
    part_ranks(model, &split);
    AUTO_FREE char *ranks = ranks_phrase(&split.late);
    AUTO_FREE char *causes = causes_text(inquiry, &split);
    AUTO_FREE char *victims = victims_text(inquiry, &split);
    const char *host = model->summaries.words.words.items[split.late_host];
    bool is_one_host = split.ranks_on_host < split.ranks && split.late_on_host == split.late_count;
    if (is_one_host && split.late_count > 1 &&
        (double)split.late_count >= MOST_OF_A_HOST * (double)split.ranks_on_host)
        inquiry_add(inquiry, "slow_host", excess,
                    "Slow host: %s, all on %s, work for %.2f s against %.2f s elsewhere%s%s; "
                    "leaving that host out, or giving it less,",
                    ranks, host, split.late_work, split.other_work, causes, victims);
    else
        inquiry_add(inquiry, "imbalance", excess,
                    "Load imbalance: %s%s%s work%s for %.2f s against the others' %.2f s%s%s; an "
                    "even split",
                    ranks, is_one_host ? " on " : "", is_one_host ? host : "",
                    split.late_count == 1 ? "s" : "", split.late_work, split.other_work, causes,
                    victims);
    free(split.late.items);
}

void find_imbalance(struct inquiry *inquiry)
{
    for (uint32_t program = 0; program < inquiry->model->programs.count; program++)
        examine(inquiry, program);
}
