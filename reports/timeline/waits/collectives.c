#include "reports/timeline/waits/collectives.h"

/* A moment at which a member came into MPI for it. */
struct coming {
    int64_t time_ns; /* since `origin_of()` */
    const struct operation *member;
};

static int compare_comings(const void *left, const void *right)
{
    const struct coming *a = left, *b = right;
    return a->time_ns != b->time_ns
               ? COMPARE(a->time_ns, b->time_ns)
               : COMPARE(a->member->own.actor->rank->index, b->member->own.actor->rank->index);
}

/* NULL if all are later. */
static const struct coming *last_until(const struct coming *comings, size_t count, int64_t time_ns)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (comings[middle].time_ns > time_ns)
            count = middle;
        else
            low = middle + 1;
    }
    return low ? &comings[low - 1] : NULL;
}

/* Without a common clock, times count from each member's own leaving. */
static int64_t origin_of(const struct operation *member, bool uses_clocks)
{
    return uses_clocks ? 0 : member->ended_ns;
}

void collective_find_partners(const operation_list *members, bool clocks_are_known)
{
    const struct operation *first = members->items[0];
    bool spans_hosts = false;
    int64_t least_ns = INT64_MAX;
    ARRAY_EACH (member, *members) {
        spans_hosts |= (*member)->own.actor->rank->host != first->own.actor->rank->host;
        least_ns = MIN(least_ns, (*member)->ended_ns - (*member)->own.posted_ns);
    }
    bool uses_clocks =
        !spans_hosts || (clocks_are_known && !(first->is_blocking && first->is_barrier));
    if ((!uses_clocks && !first->is_blocking) || (members->count == 1 && first->members != 1))
        return;

    AUTO_FREE struct coming *comings = xmalloc(2 * members->count * sizeof *comings);
    size_t count = 0;
    int64_t first_leaving_ns = INT64_MAX;
    ARRAY_EACH (member, *members) {
        int64_t origin_ns = origin_of(*member, uses_clocks);
        comings[count++] = (struct coming){(*member)->own.posted_ns - origin_ns, *member};
        if (!first->is_blocking)
            comings[count++] = (struct coming){(*member)->own.resumed_ns - origin_ns, *member};
        first_leaving_ns = MIN(first_leaving_ns, (*member)->ended_ns - origin_ns);
    }
    qsort(comings, count, sizeof *comings, compare_comings);

    ARRAY_EACH (each, *members) {
        struct operation *member = *each;
        int64_t origin_ns = origin_of(member, uses_clocks);
        const struct coming *last = last_until(comings, count, member->ended_ns - origin_ns);
        if (!last)
            continue;
        int64_t lasts_origin_ns = origin_of(last->member, uses_clocks);
        member->partner =
            (struct arrival){last->member->own.actor, last->time_ns + lasts_origin_ns, 0};
        member->partners_lag_ns = origin_ns - lasts_origin_ns;
        member->longest_wait_ns =
            member->ended_ns - member->own.posted_ns - (first->is_blocking ? least_ns : 0);
        member->relies_on_clocks = spans_hosts && uses_clocks;
        member->is_meeting = first->is_blocking && first_leaving_ns >= comings[count - 1].time_ns;
    }
}
