#include "launcher/accounting/devices/busy_time.h"

static size_t first_reaching(const struct busy_time *busy, int64_t time_ns)
{
    size_t low = 0, high = busy->stretches.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (busy->stretches.items[middle].to_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t busy_time_within(const struct busy_time *busy, int64_t from_ns, int64_t to_ns)
{
    const struct busy_stretch *items = busy->stretches.items;
    int64_t sum = 0;
    for (size_t at = first_reaching(busy, from_ns);
         at < busy->stretches.count && items[at].from_ns < to_ns; at++)
        sum += MIN(items[at].to_ns, to_ns) - MAX(items[at].from_ns, from_ns);
    return sum;
}

int64_t busy_time_add(struct busy_time *busy, int64_t from_ns, int64_t to_ns)
{
    struct busy_stretch joined = {MAX(from_ns, busy->forgotten_ns), to_ns};
    if (joined.from_ns >= joined.to_ns)
        return 0;
    size_t count = busy->stretches.count, first = first_reaching(busy, joined.from_ns), end = first;
    ARRAY_ADD(busy->stretches)->from_ns = 0;
    struct busy_stretch *items = busy->stretches.items;
    int64_t known_ns = 0;
    for (; end < count && items[end].from_ns <= to_ns; end++) {
        known_ns += items[end].to_ns - items[end].from_ns;
        joined.from_ns = MIN(joined.from_ns, items[end].from_ns);
        joined.to_ns = MAX(joined.to_ns, items[end].to_ns);
    }
    memmove(&items[first + 1], &items[end], (count - end) * sizeof *items);
    items[first] = joined;
    busy->stretches.count = count + 1 - (end - first);
    int64_t new_ns = joined.to_ns - joined.from_ns - known_ns;
    busy->total_ns += new_ns;
    return new_ns;
}

void busy_time_bound(struct busy_time *busy)
{
    if (busy->stretches.count <= MOST_BUSY_STRETCHES)
        return;
    size_t kept = MOST_BUSY_STRETCHES / 2, gone = busy->stretches.count - kept;
    busy->forgotten_ns = busy->stretches.items[gone - 1].to_ns;
    ARRAY_KEEP_LAST(busy->stretches, kept);
}
