#include "reports/timeline/waits/itinerary.h"

/* Visits are joined while they span less than this part of their age. */
enum { RESOLUTION = 256 };

/* The place of one of them stands for both, by a lot that is fair to their weights. */
static void join(struct visit *earlier, const struct visit *later)
{
    double lot = (double)((uint64_t)later->end_ns * UINT64_C(0x9e3779b97f4a7c15) >> 32) / 0x1p32;
    earlier->begin_ns = MIN(earlier->begin_ns, later->begin_ns);
    earlier->end_ns = later->end_ns;
    earlier->weight_ns += later->weight_ns;
    if (lot * earlier->weight_ns < later->weight_ns)
        earlier->place = later->place;
}

static void coarsen(struct itinerary *itinerary)
{
    struct visit *kept = itinerary->visits.items, *end = kept + itinerary->visits.count;
    for (const struct visit *visit = kept + 1; visit < end; visit++)
        if (visit->end_ns - kept->begin_ns <= (end[-1].end_ns - visit->end_ns) / RESOLUTION)
            join(kept, visit);
        else
            *++kept = *visit;
    itinerary->count_when_coarsened = itinerary->visits.count = kept + 1 - itinerary->visits.items;
}

void itinerary_add(struct itinerary *itinerary, struct visit visit)
{
    /* The recorder writes a blocked stretch a little after its end. */
    size_t at = itinerary_first_after(itinerary, visit.end_ns);
    ARRAY_ADD(itinerary->visits)->place = 0;
    struct visit *place = &itinerary->visits.items[at];
    memmove(place + 1, place, (itinerary->visits.count - 1 - at) * sizeof visit);
    *place = visit;
    if (itinerary->visits.count > itinerary->count_when_coarsened / 4 * 5 + RESOLUTION)
        coarsen(itinerary);
}

void itinerary_drop_samples(struct itinerary *itinerary, int64_t since_ns)
{
    while (itinerary->visits.count &&
           itinerary->visits.items[itinerary->visits.count - 1].begin_ns >= since_ns)
        itinerary->visits.count--;
}

size_t itinerary_first_after(const struct itinerary *itinerary, int64_t time_ns)
{
    size_t low = 0, high = itinerary->visits.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (itinerary->visits.items[middle].end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

double visit_weight_within(const struct visit *visit, int64_t from_ns, int64_t to_ns)
{
    if (visit->begin_ns == visit->end_ns)
        return visit->end_ns > from_ns && visit->end_ns <= to_ns ? visit->weight_ns : 0;
    int64_t shared_ns = MIN(visit->end_ns, to_ns) - MAX(visit->begin_ns, from_ns);
    return visit->weight_ns * (double)MAX(shared_ns, 0) / (double)(visit->end_ns - visit->begin_ns);
}
