/* Where one thread has been. The further back, the coarser it gets, so a run of any length takes a
 * few thousand entries. */
#pragma once

#include "base/support.h"

/* `weight_ns` of the time between its ends were spent at `place`. A sample has no length. */
struct visit {
    int64_t begin_ns;
    int64_t end_ns;
    float weight_ns;
    uint32_t place;
};

struct itinerary {
    ARRAY(struct visit) visits; /* in the order of their ends */
    size_t count_when_coarsened;
};

void itinerary_add(struct itinerary *itinerary, struct visit visit);
/* Drops the samples since that time, for which an exact visit is to stand. */
void itinerary_drop_samples(struct itinerary *itinerary, int64_t since_ns);

/* The index of the first visit that ends after that time. */
size_t itinerary_first_after(const struct itinerary *itinerary, int64_t time_ns);
/* The part of its weight that lies after `from_ns` and up to `to_ns`. */
double visit_weight_within(const struct visit *visit, int64_t from_ns, int64_t to_ns);
