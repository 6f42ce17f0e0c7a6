#include "reports/model/derived.h"

#include <math.h>

#define NO_EVENT (SIZE_MAX - 1)

/* Each side lists the spellings of one event. The first rule that fits gives a name its value. */
static const struct {
    const char *name;
    const char *numerator;
    const char *denominator;
    double scale;
} rules[] = {
    {"IPC", "PAPI_TOT_INS instructions", "PAPI_TOT_CYC cycles cpu-cycles", 1},
    {"L1 miss%", "PAPI_L1_DCM", "PAPI_L1_DCA", 100},
    {"L1 miss%", "L1-dcache-load-misses", "L1-dcache-loads", 100},
    {"L2 miss%", "PAPI_L2_DCM", "PAPI_L2_DCA", 100},
    {"L2 miss%", "PAPI_L2_TCM", "PAPI_L2_TCA", 100},
    {"L3 miss%", "PAPI_L3_TCM", "PAPI_L3_TCA", 100},
    {"L3 miss%", "LLC-load-misses", "LLC-loads", 100},
    {"Cache miss%", "cache-misses", "cache-references", 100},
    {"TLB miss%", "dTLB-load-misses", "dTLB-loads", 100},
    {"Branch miss%", "PAPI_BR_MSP branch-misses", "PAPI_BR_INS branches branch-instructions", 100},
    {"GFLOP/s", "PAPI_FP_OPS", NULL, 1e-9},
    {"DP GFLOP/s", "PAPI_DP_OPS", NULL, 1e-9},
    {"SP GFLOP/s", "PAPI_SP_OPS", NULL, 1e-9},
};

/* Both sides of a ratio must count the same modes. Each entry lists the spellings of one choice. */
static const char *const modes[] = {" :u :u=1 :k=0 :u=1:k=0", ":uk :ku :u:k :k:u :u=1:k=1"};

static bool is_among(const char *word, size_t length, const char *spellings)
{
    AUTO_FREE char *copy = xstrdup(spellings);
    for (char *rest = copy; rest;) {
        const char *spelling = strsep(&rest, " ");
        if (strlen(spelling) == length && strncasecmp(word, spelling, length) == 0)
            return true;
    }
    return false;
}

/* A ratio of counts from different sets of ranks would be wrong. */
static size_t find_event(const struct overview *overview, const char *names, const char *modifiers)
{
    ARRAY_EACH (event, overview->events) {
        const char *name = event->name + (strncasecmp(event->name, "perf::", 6) ? 0 : 6);
        const char *end = strchrnul(name, ':');
        if (event->counting_ranks == overview->ranks.count && is_among(name, end - name, names) &&
            is_among(end, strlen(end), modifiers))
            return event - overview->events.items;
    }
    return NO_EVENT;
}

static bool is_row(const struct function *function, const char *name)
{
    return !function->module && strcmp(function->name, name) == 0;
}

/* Of an event, or of CPU time. What is counted in the kernel is never sampled, and lacks nothing.
 */
static double placed_share(const struct model *model, size_t event)
{
    double placed = 0, unplaced = 0;
    ARRAY_EACH (profile, model->profiles) {
        const struct function *function = model_function(model, profile - model->profiles.items);
        double amount =
            event == PER_CPU_SECOND ? profile->self[CLOCK_CPU].sum : profile->events[event];
        if (is_row(function, NOT_SAMPLED_NAME))
            unplaced += amount;
        else if (!is_row(function, KERNEL_NAME))
            placed += amount;
    }
    return placed + unplaced > 0 ? placed / (placed + unplaced) : 1;
}

static double correction_of(const struct model *model, const struct derived_metric *metric)
{
    static const double LEAST_PLACED = 0.25;
    double above = placed_share(model, metric->numerator);
    double below = placed_share(model, metric->denominator);
    /* Time without samples is mostly that of threads without counters. */
    if (metric->denominator == PER_CPU_SECOND)
        below = MAX(below, above);
    return MIN(above, below) < LEAST_PLACED ? NAN : below / above;
}

derived_metrics derived_metrics_of(const struct model *model)
{
    const struct overview *overview = &model->overview;
    derived_metrics metrics = {0};
    TABLE_EACH (rule, rules)
        TABLE_EACH (mode, modes) {
            struct derived_metric metric = {
                rule->name, find_event(overview, rule->numerator, *mode),
                rule->denominator ? find_event(overview, rule->denominator, *mode) : PER_CPU_SECOND,
                rule->scale, 1};
            bool is_repeat =
                metrics.count && strcmp(metrics.items[metrics.count - 1].name, rule->name) == 0;
            if (metric.numerator != NO_EVENT && metric.denominator != NO_EVENT && !is_repeat)
                *ARRAY_ADD(metrics) = metric;
        }
    ARRAY_EACH (metric, metrics)
        metric->correction = correction_of(model, metric);
    return metrics;
}

double derived_value(const struct derived_metric *metric, const struct function *function,
                     const double *events, double cpu_seconds)
{
    double correction = !function || is_row(function, KERNEL_NAME) ? 1
                        : is_row(function, NOT_SAMPLED_NAME)       ? NAN
                                                                   : metric->correction;
    double denominator =
        metric->denominator == PER_CPU_SECOND ? cpu_seconds : events[metric->denominator];
    return denominator > 0 ? correction * metric->scale * events[metric->numerator] / denominator
                           : NAN;
}
