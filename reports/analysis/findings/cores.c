/* Threads that are ready to run, but have no core. */
#include "reports/analysis/caveats.h"
#include "reports/analysis/findings/inquiry.h"
#include "reports/analysis/limit.h"

/* A machine's own services take a core now and then, so a wait for strangers must be longer. */
static const double LEAST_SHARED_SHARE = 0.1, LEAST_TAKEN_SHARE = 0.2, LEAST_TAKEN_SECONDS = 0.1;

/* The ranks of one host that may run on the same cores. */
struct crowd {
    uint32_t host, affinity;
    double threads;
    size_t cores;
    struct summary_times worst; /* of the rank that lost most */
    rank_set ranks;
};

typedef ARRAY(struct crowd) crowd_list;

static double lost_by(const struct summary_times *times)
{
    return (double)times->queued + times->held_up;
}

size_t core_count(const char *affinity)
{
    rank_set cores = {0};
    size_t count = rank_set_parse(affinity, &cores) ? rank_set_size(&cores) : SIZE_MAX;
    free(cores.items);
    return count;
}

static crowd_list crowds_of(const struct model *model)
{
    crowd_list crowds = {0};
    struct map numbers = {0};
    ARRAY_EACH (summary, model->summaries.ranks) {
        uint32_t *number = map_at(&numbers, summary->host, summary->affinity);
        struct crowd *crowd = ARRAY_NUMBERED(
            crowds, number, .host = summary->host, .affinity = summary->affinity,
            .cores = core_count(model->summaries.words.words.items[summary->affinity]));
        crowd->threads += summary->times.busy_threads;
        if (lost_by(&summary->times) > lost_by(&crowd->worst))
            crowd->worst = summary->times;
        rank_set_append(&crowd->ranks,
                        model->overview.ranks.items[summary - model->summaries.ranks.items]);
    }
    map_free(&numbers);
    return crowds;
}

static bool outnumbers_cores(const struct crowd *crowd)
{
    return crowd->threads > (double)crowd->cores;
}

static double least_share(const struct crowd *crowd)
{
    return outnumbers_cores(crowd) ? LEAST_SHARED_SHARE : LEAST_TAKEN_SHARE;
}

static bool is_suspect(const struct inquiry *inquiry, const struct crowd *crowd)
{
    double lost = lost_by(&crowd->worst);
    /* The ranks that --ranks leaves out may be the ones that had the cores. */
    return inquiry_matters(inquiry, lost, least_share(crowd)) &&
           (outnumbers_cores(crowd) ||
            (lost >= LEAST_TAKEN_SECONDS && !inquiry->model->selection.ranks.count));
}

/* With all the cores that it wants, a run still takes as long as its busiest rank's work. */
static double claim_lost_time(struct inquiry *inquiry, const struct crowd *crowd)
{
    const struct rank_summaries *summaries = &inquiry->model->summaries;
    double most_work = 0, held_up = 0;
    ARRAY_EACH (summary, summaries->ranks) {
        most_work = MAX(most_work, summary_own_work(&summary->times));
        held_up += summary->times.held_up / (double)summaries->ranks.count;
    }
    double seconds = MIN(lost_by(&crowd->worst), inquiry->wall - most_work);
    claim_work(inquiry, MIN(held_up, seconds));
    claim_waiting(inquiry, seconds - held_up);
    return claims_settle(inquiry, least_share(crowd));
}

static char *own_time_text(const struct inquiry *inquiry)
{
    uint32_t function = top_function_by_cpu(inquiry->model);
    AUTO_FREE char *name = function == NO_FUNCTION ? NULL : inquiry_name(inquiry, function);
    return name ? concat("; with a core, the job's largest function is ", name, NULL) : xstrdup("");
}

static void add_crowd(struct inquiry *inquiry, const struct crowd *crowd, double seconds)
{
    char *const *words = inquiry->model->summaries.words.words.items;
    const char *who = crowd->worst.held_up > crowd->worst.queued ? "thread" : "main thread";
    AUTO_FREE char *ranks = ranks_phrase(&crowd->ranks);
    AUTO_FREE char *own_time = own_time_text(inquiry);
    if (outnumbers_cores(crowd))
        inquiry_add(inquiry, "shared_cores", seconds,
                    "Shared cores: on %s, %.0f busy threads of %s share %zu core%s (%s), and one "
                    "%s waits %.2f s for a turn; a core for each, by the launcher's binding or "
                    "with fewer threads,",
                    words[crowd->host], crowd->threads, ranks, crowd->cores,
                    plural((double)crowd->cores), words[crowd->affinity], who,
                    lost_by(&crowd->worst));
    else
        inquiry_add(inquiry, "taken_cores", seconds,
                    "Waiting for a core: on %s, a %s of %s is ready to run but has no core for "
                    "%.2f s, since other processes, a CPU quota or a hypervisor take its cores "
                    "(%s)%s; cores of its own",
                    words[crowd->host], who, ranks, lost_by(&crowd->worst), words[crowd->affinity],
                    own_time);
}

void find_lack_of_cores(struct inquiry *inquiry)
{
    /* Too many BLAS threads are the cause, and have been reported. */
    if (inquiry->without_cores > 0)
        return;
    crowd_list crowds = crowds_of(inquiry->model);
    const struct crowd *worst = NULL;
    ARRAY_EACH (crowd, crowds)
        if (is_suspect(inquiry, crowd) &&
            (!worst || lost_by(&crowd->worst) > lost_by(&worst->worst)))
            worst = crowd;
    inquiry->without_cores = worst ? claim_lost_time(inquiry, worst) : 0;
    if (worst && inquiry->without_cores > 0) {
        add_crowd(inquiry, worst, inquiry->without_cores);
        inquiry->findings.items[inquiry->findings.count - 1].comes_first = true;
    }
    ARRAY_EACH (crowd, crowds)
        free(crowd->ranks.items);
    free(crowds.items);
}
