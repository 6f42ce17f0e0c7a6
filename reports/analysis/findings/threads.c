/* OpenMP threads without work, and threads without a core. */
#include "reports/analysis/caveats.h"
#include "reports/analysis/findings/inquiry.h"

static const double LEAST_IDLE_SHARE = 0.15, LEAST_QUEUED_SHARE = 0.1;

/* The function with most of the main thread's time outside parallel regions, or inside them. */
static uint32_t top_function(const struct model *model, bool is_serial)
{
    uint32_t top = NO_FUNCTION;
    double most = 0;
    for (uint32_t number = 0; number < model->profiles.count; number++) {
        const struct function_profile *profile = &model->profiles.items[number];
        const struct function *function = model_function(model, number);
        double seconds = is_serial ? profile->serial_seconds
                                   : profile->self[CLOCK_CPU].sum - profile->serial_seconds;
        if (seconds > most && function_is_work(function) && function->module &&
            (is_serial || function->group == GROUP_USER)) {
            most = seconds;
            top = number;
        }
    }
    return top;
}

void find_idle_threads(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    double ranks = (double)model->summaries.ranks.count, team = 0, busiest = 0, mean = 0,
           in_runtime = 0, queued = 0, serial = 0, mpi = 0;
    ARRAY_EACH (summary, model->summaries.ranks) {
        const struct summary_times *times = &summary->times;
        if (times->team_size < 2)
            continue;
        team = MAX(team, times->team_size);
        busiest += times->team_busiest / ranks;
        mean += times->team_mean / ranks;
        in_runtime += times->in_openmp / ranks;
        queued += times->queued / ranks;
        mpi += times->mpi / ranks;
    }
    if (team < 2)
        return;
    for (uint32_t number = 0; number < model->profiles.count; number++)
        serial += function_is_work(model_function(model, number))
                      ? model->profiles.items[number].serial_seconds / ranks
                      : 0;
    /* The main thread's time in MPI and in tiny I/O has findings of its own. */
    double uneven = busiest - mean - (mpi + inquiry->io_seconds) * (team - 1) / team;
    if (imbalance_is_noise(mean, mean + uneven, (size_t)team, inquiry->sample_seconds))
        uneven = 0;
    double taking_turns = MAX(in_runtime - team * queued, 0);
    double seconds = budget_unpromised(&inquiry->work, MAX(uneven, 0) + taking_turns);
    bool is_serial = serial * (team - 1) / team > seconds / 2;
    uint32_t function = top_function(model, is_serial);
    if (function == NO_FUNCTION || !inquiry_matters(inquiry, seconds, LEAST_IDLE_SHARE))
        return;
    AUTO_FREE char *name = inquiry_name(inquiry, function);
    if (is_serial)
        inquiry_add(inquiry, "idle_threads", seconds,
                    "Idle OpenMP threads: the main thread works alone for %.2f s, most of it in "
                    "%s, while %.0f other%s wait%s; running that in parallel",
                    serial, name, team - 1, plural(team - 1), team == 2 ? "s" : "");
    else if (uneven > taking_turns)
        inquiry_add(inquiry, "idle_threads", seconds,
                    "Idle OpenMP threads: of %.0f threads the busiest works for %.2f s and the "
                    "mean one for %.2f s, mostly in %s; an even split, as by schedule(dynamic),",
                    team, busiest, mean, name);
    else
        inquiry_add(inquiry, "idle_threads", seconds,
                    "Idle OpenMP threads: %.0f threads have equal work in all, mostly in %s, yet "
                    "the main one waits %.2f s for the others; fewer, larger and more even regions",
                    team, name, taking_turns);
}

/* The ranks of one host that may run on the same cores. */
struct crowd {
    uint32_t host, affinity;
    double threads, queued;
    rank_set ranks;
};

size_t core_count(const char *affinity)
{
    rank_set cores = {0};
    size_t count = rank_set_parse(affinity, &cores) ? rank_set_size(&cores) : SIZE_MAX;
    free(cores.items);
    return count;
}

/* Another job can cause a wait for a core too, so this job's threads must outnumber its cores. */
void find_shared_cores(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    char *const *words = model->summaries.words.words.items;
    ARRAY(struct crowd) crowds = {0};
    struct map numbers = {0};
    ARRAY_EACH (summary, model->summaries.ranks) {
        uint32_t *number = map_at(&numbers, summary->host, summary->affinity);
        struct crowd *crowd =
            ARRAY_NUMBERED(crowds, number, .host = summary->host, .affinity = summary->affinity);
        crowd->threads += summary->times.busy_threads;
        crowd->queued = MAX(crowd->queued, summary->times.queued);
        rank_set_append(&crowd->ranks,
                        model->overview.ranks.items[summary - model->summaries.ranks.items]);
    }
    const struct crowd *worst = NULL;
    ARRAY_EACH (crowd, crowds)
        if (inquiry_matters(inquiry, crowd->queued, LEAST_QUEUED_SHARE) &&
            (!worst || crowd->queued > worst->queued) &&
            crowd->threads > (double)core_count(words[crowd->affinity]))
            worst = crowd;
    /* With all the cores it wants, a run still takes as long as its work. */
    double seconds =
        worst ? budget_unpromised(&inquiry->waiting, MIN(worst->queued, inquiry->waiting.seconds))
              : 0;
    if (worst && !inquiry->has_too_many_blas_threads &&
        inquiry_matters(inquiry, seconds, LEAST_QUEUED_SHARE)) {
        inquiry->waiting.promised += seconds;
        AUTO_FREE char *ranks = ranks_phrase(&worst->ranks);
        size_t cores = core_count(words[worst->affinity]);
        inquiry_add(inquiry, "shared_cores", seconds,
                    "Shared cores: on %s, %.0f busy threads of %s share %zu core%s (%s), and one "
                    "main thread waits %.2f s for a turn; a core for each, by the launcher's "
                    "binding or with fewer threads,",
                    words[worst->host], worst->threads, ranks, cores, plural((double)cores),
                    words[worst->affinity], worst->queued);
    }
    ARRAY_EACH (crowd, crowds)
        free(crowd->ranks.items);
    free(crowds.items);
    map_free(&numbers);
}
