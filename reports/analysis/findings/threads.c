/* OpenMP threads without work. */
#include "reports/analysis/findings/inquiry.h"

static const double LEAST_IDLE_SHARE = 0.15;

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

/* Serial work is saved in the functions that do it, each by its part of `serial`. */
static double claim_idle_time(struct inquiry *inquiry, double idle, double serial)
{
    const struct model *model = inquiry->model;
    double in_functions = MIN(idle, serial), ranks = (double)model->summaries.ranks.count;
    for (uint32_t number = 0; serial > 0 && number < model->profiles.count; number++) {
        double own = model->profiles.items[number].serial_seconds / ranks;
        if (own > 0 && function_is_work(model_function(model, number)))
            claim_function(inquiry, number, in_functions * own / serial);
    }
    claim_work(inquiry, idle - in_functions);
    return claims_settle(inquiry, LEAST_IDLE_SHARE);
}

void find_idle_threads(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    double ranks = (double)model->summaries.ranks.count, team = 0, busiest = 0, mean = 0,
           in_runtime = 0, queued = 0, held_up = 0, serial = 0, mpi = 0;
    ARRAY_EACH (summary, model->summaries.ranks) {
        const struct summary_times *times = &summary->times;
        if (times->team_size < 2)
            continue;
        team = MAX(team, times->team_size);
        busiest += times->team_busiest / ranks;
        mean += times->team_mean / ranks;
        in_runtime += times->in_openmp / ranks;
        queued += times->queued / ranks;
        held_up += times->held_up / ranks;
        mpi += times->mpi / ranks;
    }
    if (team < 2)
        return;
    for (uint32_t number = 0; number < model->profiles.count; number++)
        serial += function_is_work(model_function(model, number))
                      ? model->profiles.items[number].serial_seconds / ranks
                      : 0;
    /* The main thread's time in MPI and in tiny I/O has findings of its own, and so has the work
     * that a thread could not do for lack of a core. */
    double uneven = busiest - mean - held_up - (mpi + inquiry->io_seconds) * (team - 1) / team;
    if (imbalance_is_noise(mean, mean + uneven, (size_t)team, inquiry->sample_seconds))
        uneven = 0;
    double taking_turns = MAX(in_runtime - team * queued - held_up, 0);
    double idle = MAX(uneven, 0) + taking_turns;
    bool is_serial = serial * (team - 1) / team > idle / 2;
    uint32_t function = top_function(model, is_serial);
    if (function == NO_FUNCTION)
        return;
    double seconds = claim_idle_time(inquiry, idle, is_serial ? serial : 0);
    if (seconds <= 0)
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
