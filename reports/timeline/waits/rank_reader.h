/* Reads one rank's timeline, a little at a time: its samples into the threads' itineraries, and its
 * MPI calls with their operations into the splitter. */
#pragma once

#include "reports/timeline/waits/places.h"
#include "reports/timeline/waits/splitting.h"

/* What the readers of all ranks share. */
struct reading {
    const struct model *model;
    rank_list ranks; /* borrowed */
    int64_t from_ns; /* of the window, in which a call must end to count */
    int64_t to_ns;
    struct place_finder places;
    struct splitter splitter;
};

struct rank_reader;

/* `origin_ns` is the date on the rank's host at which the common axis begins. */
struct rank_reader *rank_reader_new(struct reading *reading, uint32_t index, uint32_t host,
                                    int64_t origin_ns);
/* Reads on to about that time, or for a while. Returns how far it is, or -1 at the end. */
int64_t rank_reader_advance(struct rank_reader *reader, int64_t until_ns);
/* At the end: whether there was as much as the rank's file says. */
bool rank_reader_was_whole(const struct rank_reader *reader);
/* Only after the splitter's end, since operations refer to its threads. */
void rank_reader_free(struct rank_reader *reader);
