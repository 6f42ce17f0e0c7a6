#include "reports/derived.h"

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

derived_metrics derived_metrics_of(const struct overview *overview)
{
    derived_metrics metrics = {0};
    TABLE_EACH (rule, rules)
        TABLE_EACH (mode, modes) {
            struct derived_metric metric = {
                rule->name, find_event(overview, rule->numerator, *mode),
                rule->denominator ? find_event(overview, rule->denominator, *mode) : PER_CPU_SECOND,
                rule->scale};
            bool is_repeat =
                metrics.count && strcmp(metrics.items[metrics.count - 1].name, rule->name) == 0;
            if (metric.numerator != NO_EVENT && metric.denominator != NO_EVENT && !is_repeat)
                *ARRAY_ADD(metrics) = metric;
        }
    return metrics;
}

double derived_value(const struct derived_metric *metric, const double *events, double cpu_seconds)
{
    double denominator =
        metric->denominator == PER_CPU_SECOND ? cpu_seconds : events[metric->denominator];
    return denominator > 0 ? metric->scale * events[metric->numerator] / denominator : NAN;
}
