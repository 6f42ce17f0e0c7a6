#include "reports/timeline/waits/passing_on.h"

#include "reports/merge/sparse.h"

/* Sites can wait for each other in a circle. */
enum { MOST_STEPS = 64 };

static const double NEGLIGIBLE_SHARE = 1e-4;

typedef SPARSE(double) seconds_by_place;

struct chains {
    const struct wait_states *states;
    size_t *first_charge; /* of each place, and one more for their end */
    seconds_by_place moving, next, settled;
};

static int compare_by_place(const void *left, const void *right)
{
    const struct wait_blame *a = left, *b = right;
    return a->place != b->place ? COMPARE(a->place, b->place) : COMPARE(a->cause, b->cause);
}

static int compare_by_seconds(const void *left, const void *right)
{
    const struct wait_blame *a = left, *b = right;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds) : compare_by_place(a, b);
}

static double waiting_share(const struct wait_place *place)
{
    return place->split.waiting > 0 ? MIN(place->split.waiting / place->split.seconds, 1) : 0;
}

/* Divides `seconds` of waiting at a place among its causes. In a pipeline most of it comes back to
 * the same place, again and again, so that part is divided like the rest at once. */
static void pass_one_step(struct chains *chains, uint32_t place, double seconds)
{
    const struct wait_place *places = chains->states->places.items;
    const struct wait_blame *first = &chains->states->charges.items[chains->first_charge[place]];
    const struct wait_blame *end = &chains->states->charges.items[chains->first_charge[place + 1]];
    double leaving = 0;
    for (const struct wait_blame *charge = first; charge < end; charge++)
        leaving +=
            charge->seconds * (charge->cause == place ? 1 - waiting_share(&places[place]) : 1);
    for (const struct wait_blame *charge = first; charge < end && leaving > 0; charge++) {
        double part = seconds * charge->seconds / leaving;
        double onward = waiting_share(&places[charge->cause]);
        if (onward < 1)
            *SPARSE_TOUCH(chains->settled, charge->cause) += part * (1 - onward);
        if (onward > 0 && charge->cause != place)
            *SPARSE_TOUCH(chains->next, charge->cause) += part * onward;
    }
}

static void follow(struct chains *chains, uint32_t origin, double waiting)
{
    *SPARSE_TOUCH(chains->next, origin) = waiting;
    for (int step = 0; step < MOST_STEPS; step++) {
        seconds_by_place spent = chains->moving;
        chains->moving = chains->next;
        chains->next = spent;
        SPARSE_EACH (place, chains->moving)
            if (chains->moving.items[*place] > NEGLIGIBLE_SHARE * waiting)
                pass_one_step(chains, *place, chains->moving.items[*place]);
        SPARSE_CLEAR(chains->moving);
    }
    SPARSE_CLEAR(chains->next);
}

void charges_pass_on(struct wait_states *states)
{
    ARRAY_SORT(states->charges, compare_by_place);
    AUTO_FREE size_t *first_charge = xcalloc(states->places.count + 1, sizeof *first_charge);
    ARRAY_EACH (charge, states->charges)
        first_charge[charge->place + 1]++;
    for (size_t place = 0; place < states->places.count; place++)
        first_charge[place + 1] += first_charge[place];

    struct chains chains = {states, .first_charge = first_charge};
    __typeof__(states->charges) passed = {0};
    for (uint32_t place = 0; place < states->places.count; place++) {
        double waiting = states->places.items[place].split.waiting, settled = 0;
        if (waiting <= 0)
            continue;
        follow(&chains, place, waiting);
        SPARSE_EACH (cause, chains.settled)
            settled += chains.settled.items[*cause];
        if (settled <= 0)
            settled = *SPARSE_TOUCH(chains.settled, PLACE_FEW_SAMPLES) = waiting;
        /* What still goes round would end up like the rest. */
        SPARSE_EACH (cause, chains.settled)
            *ARRAY_ADD(passed) = (struct wait_blame){
                place, *cause, chains.settled.items[*cause] * waiting / settled};
        SPARSE_CLEAR(chains.settled);
    }
    sparse_free(&chains.moving.raw);
    sparse_free(&chains.next.raw);
    sparse_free(&chains.settled.raw);
    free(states->charges.items);
    states->charges = passed;
    ARRAY_SORT(states->charges, compare_by_seconds);
}
