/* A long start-up: the time before the run's main stage. */
#include <ctype.h>

#include "reports/analysis/findings/over_time.h"

static const double LEAST_SHARE = 0.2, LEAST_SECONDS = 0.8, LEAST_MAIN_SHARE = 0.1;
static const double LEAST_CLAIMED_SHARE = 0.1, LEAST_DISTANCE = 0.6;
/* Computing is only a start-up if one longer stage takes nearly all the rest of the run. */
static const double LEAST_MAIN_LEAD = 1.25, LEAST_MAIN_PART_OF_REST = 0.8;

static bool has_word(const char *name, const char *word)
{
    for (const char *at = name; (at = strcasestr(at, word)); at++)
        if (at == name || !isalpha((unsigned char)at[-1]) ||
            (isupper((unsigned char)*at) && islower((unsigned char)at[-1])))
            return true;
    return false;
}

static bool prepares(const struct inquiry *inquiry, uint32_t number)
{
    static const char *const words[] = {"init", "setup", "set_up", "startup", "start_up",
                                        "read", "load",  "parse",  "import",  "prepare"};
    const struct function *function = model_function(inquiry->model, number);
    AUTO_FREE char *name = inquiry_name(inquiry, number);
    bool is_named_so = false;
    TABLE_EACH (word, words)
        is_named_so |= has_word(name, *word);
    return is_named_so || is_startup_name(function->name) || function->group == GROUP_IO ||
           function->group == GROUP_ETC || function->group == GROUP_HEAP;
}

/* Ranks that wait in MPI or for a core do so for whatever the others do. */
static function_times activities_in(const struct inquiry *inquiry, struct epoch_range range)
{
    function_times times = functions_in_range(inquiry->model, range, inquiry->epochs->clock);
    size_t kept = 0;
    ARRAY_EACH (time, times) {
        const struct function *function = model_function(inquiry->model, time->function);
        if (function_is_work(function) || is_startup_name(function->name))
            times.items[kept++] = *time;
    }
    times.count = kept;
    return times;
}

static bool is_preparation(const struct inquiry *inquiry, struct epoch_range range)
{
    function_times times = activities_in(inquiry, range);
    double balance = 0;
    for (size_t i = 0; i < MIN(times.count, MOST_PROFILED_FUNCTIONS); i++)
        balance += (prepares(inquiry, times.items[i].function) ? 1 : -1) * times.items[i].seconds;
    free(times.items);
    return balance > 0;
}

/* The longest that is no preparation; an empty range if there is none. */
static struct epoch_range main_stage(const struct inquiry *inquiry)
{
    const struct epoch_profile *profile = inquiry->epochs;
    struct epoch_range longest = {0};
    ARRAY_EACH (stage, inquiry->stages)
        if (epoch_range_sum(&profile->seconds, *stage) >
                epoch_range_sum(&profile->seconds, longest) &&
            !is_preparation(inquiry, *stage))
            longest = *stage;
    return longest;
}

static bool is_start_up(const struct inquiry *inquiry, struct epoch_range before,
                        struct epoch_range steps)
{
    const struct epoch_profile *profile = inquiry->epochs;
    struct epoch_range rest = {steps.first, profile->count};
    double in_before = epoch_range_sum(&profile->seconds, before);
    double in_steps = epoch_range_sum(&profile->seconds, steps);
    double in_rest = epoch_range_sum(&profile->seconds, rest);
    if (in_before < MAX(LEAST_SECONDS, LEAST_SHARE * (in_before + in_rest)) ||
        in_steps < LEAST_MAIN_SHARE * (in_before + in_rest) ||
        epoch_profile_distance(profile, before, rest) < LEAST_DISTANCE)
        return false;
    return is_preparation(inquiry, before) || (in_steps >= LEAST_MAIN_LEAD * in_before &&
                                               in_steps >= LEAST_MAIN_PART_OF_REST * in_rest);
}

/* Its wait in MPI may be the imbalance or the wait that has been reported already. */
static double claim_start_up(struct inquiry *inquiry, struct epoch_range range)
{
    const struct model *model = inquiry->model;
    function_times times = functions_in_range(model, range, CLOCK_WALL);
    double ranks = (double)model->overview.ranks.count, in_mpi = 0, starting = 0;
    ARRAY_EACH (time, times) {
        const struct function *function = model_function(model, time->function);
        if (function_is_work(function))
            claim_function(inquiry, time->function, time->seconds / ranks);
        else if (is_startup_name(function->name))
            starting += time->seconds / ranks;
        else if (function_is_mpi(function))
            in_mpi += time->seconds / ranks;
    }
    free(times.items);
    double promised = MAX(inquiry->waiting.promised - inquiry->without_cores, 0);
    claim_waiting(inquiry, starting + MAX(in_mpi - promised, 0));
    return claims_settle(inquiry, LEAST_CLAIMED_SHARE);
}

void find_long_start_up(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    if (!inquiry->epochs)
        return;
    struct epoch_range steps = main_stage(inquiry), before = {0, steps.first};
    if (!is_start_up(inquiry, before, steps))
        return;
    double seconds = claim_start_up(inquiry, before);
    if (seconds <= 0)
        return;
    function_times first = activities_in(inquiry, before);
    function_times later = activities_in(inquiry, steps);
    AUTO_FREE char *names = largest_functions_text(inquiry, &first);
    AUTO_FREE char *main_name =
        later.count ? inquiry_name(inquiry, later.items[0].function) : xstrdup("MPI");
    double end = time_axis_edge(model, before.end);
    inquiry_add(inquiry, "long_start_up", seconds,
                "Long start-up: %.2f s pass in %s before the main phase, in %s, begins (see "
                "--window 0-%.2f); shortening that, or doing more in one run,",
                end, names, main_name, end);
    free(first.items);
    free(later.items);
}
