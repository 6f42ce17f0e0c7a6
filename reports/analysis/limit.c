#include "reports/analysis/limit.h"

#include <math.h>

#include "symbolize/demangle.h"

/* Computing is what a job is for, so a loss is named as the limit well before it is the larger. */
static const double LEAST_LIMITING_SHARE = 0.25, LEAST_CORE_SHARE = 0.2;

const struct activity_name activity_names[ACTIVITIES] = {
    [ACTIVITY_COMPUTING] = {"computing", "computing", true},
    [ACTIVITY_MPI] = {"mpi", "MPI", true},
    [ACTIVITY_THREADS] = {"threads", "threads' waits", true},
    [ACTIVITY_IO] = {"io", "I/O", true},
    [ACTIVITY_GPU_CALLS] = {"gpu_calls", "calls to a GPU's libraries", false},
    [ACTIVITY_BLOCKED] = {"blocked", "other waits", false},
    [ACTIVITY_NO_CORE] = {"waiting_for_core", "waiting for a core", false},
    [ACTIVITY_STARTUP] = {"startup", "launch and shut-down", false},
};

static double all_activities(const struct model *model)
{
    double seconds = 0;
    TABLE_EACH (activity, model->activities)
        seconds += activity->sum;
    return seconds;
}

double activity_share(const struct model *model, enum activity activity)
{
    return all_activities(model) > 0 ? model->activities[activity].sum / all_activities(model) : 0;
}

struct top {
    uint32_t function;
    double seconds; /* summed over ranks */
};

/* A function's wall time does not say whether it ran, but its CPU time does. */
static double seconds_in(const struct model *model, uint32_t function, enum activity activity,
                         enum clock_kind clock)
{
    const struct function_profile *profile = &model->profiles.items[function];
    double wall = profile->charged.sum, cpu = profile->cpu_charged.sum;
    if (function_activity(model, function) !=
        (activity == ACTIVITY_BLOCKED ? ACTIVITY_COMPUTING : activity))
        return 0;
    return clock == CLOCK_CPU               ? cpu
           : activity == ACTIVITY_COMPUTING ? MIN(wall, cpu)
           : activity == ACTIVITY_BLOCKED   ? wall - cpu
                                            : wall;
}

/* The functions' amounts, unlike the activities', are those that the selection leaves. */
static struct top top_in(const struct model *model, enum activity activity, enum clock_kind clock)
{
    const struct selection *selection = &model->selection;
    struct top top = {NO_FUNCTION, 0};
    if (selection->metric || selection->keeps_leaves || selection_filters_stacks(selection))
        return top;
    for (uint32_t function = 0; function < model->profiles.count; function++) {
        double seconds = model->profiles.items[function].is_listed
                             ? seconds_in(model, function, activity, clock)
                             : 0;
        if (seconds > top.seconds)
            top = (struct top){function, seconds};
    }
    return top;
}

uint32_t top_function_by_cpu(const struct model *model)
{
    return top_in(model, ACTIVITY_COMPUTING, CLOCK_CPU).function;
}

/* Such as ", led by solve (40%)". */
static char *leader_text(const struct model *model, enum activity activity)
{
    struct top top = top_in(model, activity, CLOCK_WALL);
    if (top.function == NO_FUNCTION)
        return xstrdup("");
    AUTO_FREE char *name = shorten_name(model_function(model, top.function)->name);
    return formatted(", led by %s (%.0f%%)", name, 100 * top.seconds / all_activities(model));
}

static char *cpu_leader_text(const struct model *model)
{
    struct top top = top_in(model, ACTIVITY_COMPUTING, CLOCK_CPU);
    double all = measures_total(&model->overview.measures, CPU_MEASURE).sum;
    if (top.function == NO_FUNCTION || all <= 0)
        return xstrdup("");
    AUTO_FREE char *name = shorten_name(model_function(model, top.function)->name);
    return formatted("; %s has %.0f%% of the CPU time", name, 100 * top.seconds / all);
}

/* A share of the run, and why it is lost. */
struct loss {
    const char *kind;
    const char *label;
    double share;
    enum activity activity; /* whose largest function is named; or ACTIVITIES */
};

static struct loss loss_to(const struct model *model, enum activity activity)
{
    return (struct loss){activity_names[activity].key, activity_names[activity].label,
                         activity_share(model, activity), activity};
}

static double held_up_share(const struct model *model)
{
    double seconds = 0;
    ARRAY_EACH (summary, model->summaries.ranks)
        seconds += summary->times.held_up;
    return seconds / all_activities(model);
}

/* Ranks that are done early wait in MPI_Finalize, or have ended: that is imbalance too. */
static struct loss loss_among_ranks(const struct model *model, struct efficiency efficiency,
                                    double stretch)
{
    double communication = isnan(efficiency.communication) ? 1 : efficiency.communication;
    double uneven =
        isnan(efficiency.load_balance) ? 0 : communication * (1 - efficiency.load_balance);
    if (uneven <= 1 - communication)
        return (struct loss){"communication", "MPI", activity_share(model, ACTIVITY_MPI),
                             ACTIVITY_MPI};
    return (struct loss){"load_balance", "load imbalance among ranks", uneven * stretch,
                         ACTIVITIES};
}

static struct loss largest_loss(const struct model *model)
{
    const struct efficiency_sums *sums = &model->regions.nodes.items[0].efficiency;
    struct efficiency efficiency = model_efficiency(model, 0);
    double ranks = (double)model->overview.ranks.count;
    double longest = MAX(model->overview.wall.max, sums->longest);
    struct loss cores = loss_to(model, ACTIVITY_NO_CORE),
                startup = loss_to(model, ACTIVITY_STARTUP);
    struct loss threads = loss_to(model, ACTIVITY_THREADS);
    cores.share += held_up_share(model);
    cores.activity = ACTIVITIES;
    /* It stretches everything else, so nothing else can be judged. */
    if (cores.share >= LEAST_CORE_SHARE)
        return cores;
    startup.share -= (sums->longest * ranks - sums->length) / all_activities(model);
    double idle = isnan(efficiency.openmp) ? 0 : (1 - efficiency.openmp) * sums->useful / ranks;
    const struct loss losses[] = {
        loss_among_ranks(model, efficiency, sums->longest / longest),
        idle > 0 && idle / longest >= threads.share / 2
            ? (struct loss){"openmp", "idle OpenMP threads", idle / longest, ACTIVITIES}
            : threads,
        loss_to(model, ACTIVITY_IO),
        loss_to(model, ACTIVITY_GPU_CALLS),
        loss_to(model, ACTIVITY_BLOCKED),
        startup};
    struct loss largest = {.share = 0};
    TABLE_EACH (loss, losses)
        largest = loss->share > largest.share ? *loss : largest;
    return largest;
}

struct limit limit_of(const struct model *model)
{
    if (all_activities(model) <= 0)
        return (struct limit){0};
    struct loss loss = largest_loss(model), computing = loss_to(model, ACTIVITY_COMPUTING);
    bool is_cores = loss.kind == activity_names[ACTIVITY_NO_CORE].key;
    if (!loss.kind || (!is_cores && loss.share < MIN(LEAST_LIMITING_SHARE, computing.share)))
        loss = computing;
    AUTO_FREE char *leader =
        loss.activity == ACTIVITIES ? xstrdup("") : leader_text(model, loss.activity);
    /* A main thread that waits for others says nothing of their work. */
    bool names_work = loss.activity == ACTIVITIES || loss.activity == ACTIVITY_THREADS ||
                      (loss.activity == ACTIVITY_BLOCKED &&
                       measures_total(&model->overview.measures, CPU_MEASURE).sum >
                           all_activities(model) * (1 - loss.share / 2));
    AUTO_FREE char *work = names_work ? cpu_leader_text(model) : xstrdup("");
    return (struct limit){loss.kind, formatted("%s (%.0f%% of the run)%s%s", loss.label,
                                               100 * loss.share, leader, work)};
}
