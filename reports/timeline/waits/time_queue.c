#include "reports/timeline/waits/time_queue.h"

void time_queue_add(time_queue *queue, int64_t time_ns, void *item)
{
    size_t at = queue->count;
    ARRAY_ADD(*queue)->item = NULL;
    for (; at && queue->items[(at - 1) / 2].time_ns > time_ns; at = (at - 1) / 2)
        queue->items[at] = queue->items[(at - 1) / 2];
    queue->items[at] = (struct timed_item){time_ns, item};
}

void *time_queue_take(time_queue *queue)
{
    struct timed_item *items = queue->items, first = items[0], last = items[--queue->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < queue->count; at = child) {
        child += child + 1 < queue->count && items[child + 1].time_ns < items[child].time_ns;
        if (items[child].time_ns >= last.time_ns)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return first.item;
}
