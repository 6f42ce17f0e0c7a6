#include "launcher/accounting/epoch_log.h"

#include "launcher/job/resident_memory.h"
#include "launcher/job/segment_reading.h"
#include "shm/tree.h"

enum {
    /* 34 ms, or eight samples. Shorter ones would show noise, and each costs a wake-up. */
    SHORTEST_EPOCH_NS = 1 << 25,
    /* Past this many growths, epochs merge early, down to FEWEST_EPOCHS. It bounds the memory. */
    MOST_GROWTHS = 1 << 20,
    FEWEST_EPOCHS = 8,
    /* A reading always comes a little after its edge. Up to this part of an epoch is not late. */
    PUNCTUAL_PART = 16,
};

void epoch_log_start(struct epoch_log *log, int64_t start_ns, int64_t start_date_ns)
{
    *log = (struct epoch_log){.date_offset_ns = start_date_ns - start_ns,
                              .first_edge_ns = start_ns - start_date_ns % SHORTEST_EPOCH_NS,
                              .length_ns = SHORTEST_EPOCH_NS,
                              .read_ns = start_ns,
                              .count = 1};
}

int64_t epoch_log_overlap(const struct epoch_log *log, uint32_t epoch, int64_t from_ns,
                          int64_t to_ns)
{
    return MAX(
        MIN(to_ns, epoch_log_edge(log, epoch + 1)) - MAX(from_ns, epoch_log_edge(log, epoch)), 0);
}

static void add_growths(growth_list *sums, const growth_list *more, double factor)
{
    if (!more->count)
        return;
    growth_list merged = {.capacity = sums->count + more->count};
    merged.items = xmalloc(merged.capacity * sizeof *merged.items);
    size_t old = 0;
    ARRAY_EACH (growth, *more) {
        while (old < sums->count && sums->items[old].entry < growth->entry)
            merged.items[merged.count++] = sums->items[old++];
        struct growth sum = {growth->entry, (float)(growth->amount * factor)};
        if (old < sums->count && sums->items[old].entry == growth->entry)
            sum.amount += sums->items[old++].amount;
        merged.items[merged.count++] = sum;
    }
    while (old < sums->count)
        merged.items[merged.count++] = sums->items[old++];
    free(sums->items);
    merged.capacity = merged.count;
    merged.items = xrealloc(merged.items, merged.count * sizeof *merged.items);
    *sums = merged;
}

static void double_length(struct epoch_log *log)
{
    /* The first epoch may be the second half of a longer one. */
    uint32_t shift = (log->first_edge_ns + log->date_offset_ns) / log->length_ns % 2;
    for (uint32_t i = 1; i < log->count; i++) {
        struct logged_epoch old = log->epochs[i], *merged = &log->epochs[(i + shift) / 2];
        log->epochs[i] = (struct logged_epoch){0};
        add_growths(&merged->growths, &old.growths, 1);
        merged->resident_bytes = MAX(merged->resident_bytes, old.resident_bytes);
        merged->period_ns =
            merged->period_ns ? (merged->period_ns + old.period_ns) / 2 : old.period_ns;
        free(old.growths.items);
    }
    log->first_edge_ns -= shift * log->length_ns;
    log->length_ns *= 2;
    log->count = (log->count - 1 + shift) / 2 + 1;
}

static bool is_too_large(const struct epoch_log *log)
{
    size_t growths = 0;
    for (uint32_t i = 0; i < log->count; i++)
        growths += log->epochs[i].growths.count;
    return growths > MOST_GROWTHS && log->count >= 2 * FEWEST_EPOCHS;
}

void epoch_log_add(struct epoch_log *log, const growth_list *growths, uint64_t resident_bytes,
                   int64_t now_ns)
{
    now_ns = MAX(now_ns, log->read_ns);
    while (now_ns >= epoch_log_edge(log, MAX_EPOCHS) || is_too_large(log))
        double_length(log);
    uint32_t first = log->count - 1, last = (now_ns - log->first_edge_ns) / log->length_ns;
    int64_t edge_ns = epoch_log_edge(log, last);
    bool is_at_edge = last > first && now_ns - edge_ns < log->length_ns / PUNCTUAL_PART;
    int64_t until_ns = is_at_edge ? edge_ns : now_ns;
    if (until_ns == log->read_ns)
        add_growths(&log->epochs[first].growths, growths, 1);
    for (uint32_t epoch = first; epoch <= last; epoch++) {
        int64_t overlap = epoch_log_overlap(log, epoch, log->read_ns, until_ns);
        if (overlap)
            add_growths(&log->epochs[epoch].growths, growths,
                        (double)overlap / (double)(until_ns - log->read_ns));
    }
    /* A reading at an edge speaks for the epochs on both sides. */
    for (uint32_t epoch = last - (last > first); epoch <= last; epoch++)
        log->epochs[epoch].resident_bytes = MAX(log->epochs[epoch].resident_bytes, resident_bytes);
    log->count = last + 1;
    log->read_ns = now_ns;
}

static size_t position_of(const growth_list *growths, uint32_t entry)
{
    size_t low = 0, high = growths->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (growths->items[middle].entry < entry)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double epoch_log_growth(const struct epoch_log *log, uint32_t epoch, uint32_t entry)
{
    const growth_list *growths = &log->epochs[epoch].growths;
    size_t at = position_of(growths, entry);
    return at < growths->count && growths->items[at].entry == entry ? growths->items[at].amount : 0;
}

/* Returns by how much it has really changed. */
static double add_growth(growth_list *growths, uint32_t entry, double amount)
{
    size_t at = position_of(growths, entry), later = growths->count - at;
    if (!later || growths->items[at].entry != entry) {
        ARRAY_ADD(*growths)->entry = 0;
        memmove(&growths->items[at + 1], &growths->items[at], later * sizeof *growths->items);
        growths->items[at] = (struct growth){entry, 0};
    }
    double before = growths->items[at].amount;
    return (growths->items[at].amount = (float)MAX(before + amount, 0)) - before;
}

double epoch_log_add_late(struct epoch_log *log, uint32_t entry, double amount, int64_t from_ns,
                          int64_t to_ns)
{
    int64_t end_ns = epoch_log_edge(log, log->count);
    from_ns = MIN(MAX(from_ns, log->first_edge_ns), end_ns - 1);
    to_ns = MIN(MAX(to_ns, from_ns + 1), end_ns);
    double rest = amount;
    for (uint32_t epoch = (from_ns - log->first_edge_ns) / log->length_ns;
         epoch_log_edge(log, epoch) < to_ns; epoch++)
        rest -= add_growth(&log->epochs[epoch].growths, entry,
                           amount * (double)epoch_log_overlap(log, epoch, from_ns, to_ns) /
                               (double)(to_ns - from_ns));
    return rest;
}

static uint64_t largest_resident_bytes(const struct watch *watch)
{
    uint64_t largest = 0;
    ARRAY_EACH (thread, watch->threads) {
        bool is_process = (*thread)->slot && thread_is_leader(*thread);
        uint64_t bytes = is_process ? process_resident_bytes((*thread)->copy.pid) : 0;
        largest = MAX(largest, bytes);
    }
    return largest;
}

void epoch_log_read(struct epoch_log *log, const struct watch *watch, int64_t now_ns)
{
    uint32_t count = shared_entry_count(watch->segment);
    while (log->weights.count < count)
        *ARRAY_ADD(log->weights) = 0;
    growth_list growths = {0};
    for (uint32_t entry = 1; entry < count; entry++) {
        uint64_t weight = atomic_load(&watch->segment->shm->entries[entry].weight);
        if (weight > log->weights.items[entry])
            *ARRAY_ADD(growths) =
                (struct growth){entry, (float)(weight - log->weights.items[entry])};
        log->weights.items[entry] = weight;
    }
    epoch_log_add(log, &growths, largest_resident_bytes(watch), now_ns);
    for (uint32_t epoch = log->count; epoch-- && !log->epochs[epoch].period_ns;)
        log->epochs[epoch].period_ns = watch->segment->period_ns;
    free(growths.items);
}

void epoch_log_free(struct epoch_log *log)
{
    TABLE_EACH (epoch, log->epochs)
        free(epoch->growths.items);
    free(log->weights.items);
}
