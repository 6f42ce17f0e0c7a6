#include "reports/merge/window.h"

#include <math.h>

#include "reports/merge/rank_facts.h"

/* The year 2255. */
static const double LATEST_DATE = 9e9;

struct error *window_find_edges(const struct overview *whole, struct time_window *window,
                                struct window_dates *dates)
{
    double length = whole->end - whole->start, epoch = whole->longest_epoch_ns / 1e9;
    if (epoch <= 0 || whole->start < 0 || whole->end > LATEST_DATE)
        return error_new("this experiment has no time axis, since an older prun recorded it; for "
                         "--window, record it again");
    if (window->from >= length)
        return error_new("--window begins at %g s, but the run lasted %.3f s", window->from,
                         length);
    double from = (whole->start + window->from) / epoch;
    double to = (whole->start + MIN(window->to, length)) / epoch;
    /* The run's end is an edge too, and what is typed for it is seldom exact. */
    if (whole->end / epoch - to < to - round(to))
        window->to = INFINITY;
    double first = window->from > 0 ? round(from) : floor(from);
    double last = window->to < length ? round(to) : ceil(to);
    /* One that would hold none of the run gets the epoch that its middle is in. */
    if (MIN(last * epoch, whole->end) <= MAX(first * epoch, whole->start)) {
        first = floor((from + to) / 2);
        last = first + 1;
    }
    *window = (struct time_window){true, MAX(first * epoch - whole->start, 0),
                                   MIN(last * epoch - whole->start, length)};
    uint64_t epoch_ns = (uint64_t)whole->longest_epoch_ns;
    *dates = (struct window_dates){window->from > 0 ? (uint64_t)first * epoch_ns : 0,
                                   window->to < length ? (uint64_t)last * epoch_ns : UINT64_MAX};
    return NULL;
}

static void set_fact(json_t *facts, const char *key, double value)
{
    json_object_set_new(facts, key, json_real(value));
}

/* A thread's life in the window is all its time there. Returns the main thread's, in seconds. */
static double narrow_lives(struct profile *profile)
{
    const struct profile_metric *waiting = profile_find_metric(profile, WAITING_METRIC_NAME);
    ARRAY_EACH (thread, profile->threads)
        thread->lifetime_ns = 0;
    ARRAY_EACH (cell, profile->cells)
        if (cell->metric < METRIC_FIRST_COUNTER || &profile->metrics.items[cell->metric] == waiting)
            profile->threads.items[cell->thread].lifetime_ns += cell->weight;
    ARRAY_EACH (thread, profile->threads)
        if (thread->flags & THREAD_MAIN)
            return (double)thread->lifetime_ns / 1e9;
    return 0;
}

static void narrow_counters(struct profile *profile)
{
    double totals[MAX_COUNTERS] = {0};
    ARRAY_EACH (cell, profile->cells)
        if (profile_metric_is_counter(profile, cell->metric))
            totals[cell->metric - METRIC_FIRST_COUNTER] += (double)cell->weight;
    const json_t *counters = json_object_get(profile->facts, "counters");
    for (size_t i = 0; i < MIN(json_array_size(counters), MAX_COUNTERS); i++)
        set_fact(json_array_get(counters, i), "total", totals[i]);
}

static void narrow_mpi_dates(const struct window_dates *dates, json_t *facts)
{
    if (!json_is_number(json_object_get(facts, MPI_START_FACT)))
        return;
    set_fact(facts, MPI_END_FACT, MIN(rank_mpi_end_date(facts), (double)dates->to_ns / 1e9));
    set_fact(facts, MPI_START_FACT,
             MAX(fact_number(facts, MPI_START_FACT), (double)dates->from_ns / 1e9));
}

struct error *window_narrow(const struct window_dates *dates, struct profile *profile)
{
    uint64_t epoch_ns = profile->epochs.length_ns;
    if (!profile->epochs.count)
        return error_new("it has no time axis");
    if (dates->from_ns % epoch_ns || (dates->to_ns != UINT64_MAX && dates->to_ns % epoch_ns))
        return error_new("its epochs grew during the report; try again");
    profile_keep_epochs(profile, dates->from_ns, dates->to_ns);
    narrow_counters(profile);
    json_t *facts = profile->facts;
    narrow_mpi_dates(dates, facts);
    double recorded = narrow_lives(profile), end = rank_end_date(facts);
    double wall = MAX(MIN(end, (double)dates->to_ns / 1e9) -
                          MAX(fact_number(facts, "start"), (double)dates->from_ns / 1e9),
                      0);
    set_fact(facts, "end", end);
    set_fact(facts, "wall_seconds", wall);
    set_fact(facts, "paused_seconds",
             MIN(fact_number(facts, "paused_seconds"), MAX(wall - recorded, 0)));
    return NULL;
}
