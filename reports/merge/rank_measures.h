/* Turns what a rank recorded into the model's measures: its table of metrics, its events and its
 * counted calls. */
#pragma once

#include "reports/model/model.h"

enum thread_class { MAIN_THREAD, OTHER_THREAD, DEVICE_STREAM, THREAD_CLASSES };

enum call_quantity { NO_CALLS, OF_CALLS, OF_SECONDS, OF_BYTES, OF_LIVE_BYTES, CALL_QUANTITIES };

/* How a measure's amounts follow from a rank's cells or calls. All zeros gives nothing. */
struct measure_rule {
    unsigned classes; /* a bit for each class of threads whose cells count */
    /* Those of the metrics from the first to the last count, each times its factor. */
    uint32_t first_metric;
    uint32_t metric_count;
    double factors[MAX_COUNTERS];
    double weight_per_unit;
    int event; /* 1 + the index of the event that it is; else 0 */

    enum call_group group;
    enum call_quantity quantity;
};

static inline double measure_rule_amount(const struct measure_rule *rule, enum thread_class class,
                                         uint32_t metric, double weight)
{
    uint32_t term = metric - rule->first_metric;
    return term < rule->metric_count && (rule->classes >> class & 1)
               ? rule->factors[term] * weight / rule->weight_per_unit
               : 0;
}

double call_quantity_of(const struct profile_call *call, enum call_quantity quantity);

enum thread_class thread_class_of(const struct profile_thread *thread);

struct rank_state;

/* Adds the rank's total of each measure to the overview, and sets the rank's rule for the selected
 * one. `kinds` has one for each of its calls. */
struct call_kind;
void rank_measures_add(struct rank_state *rank, const struct call_kind *kinds);
