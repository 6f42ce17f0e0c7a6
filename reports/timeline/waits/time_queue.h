/* A priority queue: things come out in the order of their times. */
#pragma once

#include "base/support.h"

struct timed_item {
    int64_t time_ns;
    void *item;
};

typedef ARRAY(struct timed_item) time_queue;

void time_queue_add(time_queue *queue, int64_t time_ns, void *item);
/* The queue must not be empty. */
void *time_queue_take(time_queue *queue);

static inline int64_t time_queue_next_ns(const time_queue *queue)
{
    return queue->count ? queue->items[0].time_ns : INT64_MAX;
}
