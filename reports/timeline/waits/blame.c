#include "reports/timeline/waits/blame.h"

#include <math.h>

#include "reports/timeline/waits/passing_on.h"

enum { MOST_ROWS = 1 << 20 };

/* In standard deviations. */
static const double LEAST_EXCESS = 2;

/* How much longer late threads took than those that waited for them. */
struct excess {
    uint32_t owner;
    uint32_t subject;
    double seconds;
    double variance;
};

static void add_excess(struct excess_table *table, uint32_t owner, uint32_t subject, double seconds,
                       double variance)
{
    if (table->rows.count == MOST_ROWS && !map_get(&table->numbers, owner, subject))
        return;
    uint32_t *number = map_at(&table->numbers, owner, subject);
    struct excess *row = ARRAY_NUMBERED(table->rows, number, .owner = owner, .subject = subject);
    row->seconds += seconds;
    row->variance += variance;
}

/* `factor` is below 0 for the thread that waited. Samples come at even intervals, so a run of them
 * at one place is uncertain only at its ends. */
static void add_approach(struct blame *blame, uint32_t site, unsigned late_rank,
                         const struct approach *approach, double factor)
{
    const struct itinerary *itinerary = &approach->actor->itinerary;
    double sample = (double)approach->actor->rank->sample_ns / 1e9;
    double length = (double)(approach->to_ns - approach->from_ns) / 1e9, unseen = length;
    uint32_t last_place = PLACE_OFF_CPU;
    for (size_t at = itinerary_first_after(itinerary, approach->from_ns);
         at < itinerary->visits.count && itinerary->visits.items[at].begin_ns <= approach->to_ns;
         at++) {
        const struct visit *visit = &itinerary->visits.items[at];
        double seconds = visit_weight_within(visit, approach->from_ns, approach->to_ns) / 1e9;
        double error = visit->place == last_place ? 0 : factor * MIN(seconds, sample);
        add_excess(&blame->by_site, site, visit->place, factor * seconds, error * error);
        add_excess(&blame->by_cause, visit->place, late_rank, factor * seconds, 0);
        unseen -= seconds;
        last_place = visit->place;
    }
    add_excess(&blame->by_site, site, PLACE_OFF_CPU, factor * unseen,
               factor * factor * sample * MIN(length, sample));
    add_excess(&blame->by_cause, PLACE_OFF_CPU, late_rank, factor * unseen, 0);
}

void blame_add(struct blame *blame, uint32_t place, double seconds, double share,
               const struct approach *waiter, const struct approach *late)
{
    unsigned late_rank = late->actor->rank->rank;
    add_excess(&blame->awaited, place, late_rank, share * seconds, 0);
    add_approach(blame, place, late_rank, late, share);
    add_approach(blame, place, late_rank, waiter, -share);
}

static bool stands_out(const struct excess *excess)
{
    return excess->seconds > LEAST_EXCESS * sqrt(excess->variance);
}

/* A late thread can have more of one thing and less of another, so the excesses may be more than
 * the wait. If they are less, no cause gets more than was seen of it. */
static void charge_directly(const struct blame *blame, struct wait_states *states)
{
    AUTO_FREE double *seen = xcalloc(states->places.count, sizeof *seen);
    ARRAY_EACH (excess, blame->by_site.rows)
        seen[excess->owner] += stands_out(excess) ? excess->seconds : 0;
    ARRAY_EACH (excess, blame->by_site.rows)
        if (stands_out(excess)) {
            double fit = states->places.items[excess->owner].split.waiting / seen[excess->owner];
            *ARRAY_ADD(states->charges) =
                (struct wait_blame){excess->owner, excess->subject, excess->seconds * MIN(fit, 1)};
        }
    for (uint32_t place = 0; place < states->places.count; place++)
        if (states->places.items[place].split.waiting > seen[place])
            *ARRAY_ADD(states->charges) = (struct wait_blame){
                place, PLACE_FEW_SAMPLES, states->places.items[place].split.waiting - seen[place]};
}

/* For each owner, the rank with the largest excess; or NO_RANK. The caller frees them. */
static unsigned *top_ranks(const struct excess_table *table, size_t owners)
{
    AUTO_FREE double *most = xcalloc(owners, sizeof *most);
    unsigned *ranks = xmalloc(owners * sizeof *ranks);
    for (size_t owner = 0; owner < owners; owner++)
        ranks[owner] = NO_RANK;
    ARRAY_EACH (excess, table->rows)
        if (excess->seconds > most[excess->owner]) {
            most[excess->owner] = excess->seconds;
            ranks[excess->owner] = excess->subject;
        }
    return ranks;
}

void blame_finish(struct blame *blame, struct wait_states *states)
{
    charge_directly(blame, states);
    charges_pass_on(states);
    AUTO_FREE unsigned *awaited = top_ranks(&blame->awaited, states->places.count);
    AUTO_FREE unsigned *causing = top_ranks(&blame->by_cause, states->places.count);
    for (size_t place = 0; place < states->places.count; place++) {
        states->places.items[place].awaited_rank = awaited[place];
        states->places.items[place].causing_rank = causing[place];
    }
    ARRAY_EACH (charge, states->charges)
        states->places.items[charge->cause].caused += charge->seconds;
    struct excess_table *tables[] = {&blame->by_site, &blame->by_cause, &blame->awaited};
    TABLE_EACH (table, tables) {
        free((*table)->rows.items);
        map_free(&(*table)->numbers);
    }
}
