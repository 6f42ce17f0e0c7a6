#include "symbolize/spans.h"

/* Spans nest only as aliases and extra entry points, so the outer one is never far back. */
enum { MOST_SPANS_BACK = 16 };

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->value, b->value);
}

void spans_sort(span_list *spans)
{
    ARRAY_SORT(*spans, compare_spans);
}

const struct span *spans_before(const span_list *spans, uint64_t address)
{
    size_t low = 0, high = spans->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (spans->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &spans->items[low - 1] : NULL;
}

const struct span *spans_find(const span_list *spans, uint64_t address)
{
    const struct span *span = spans_before(spans, address);
    for (int left = MOST_SPANS_BACK; span && left; left--) {
        if (address < span->end)
            return span;
        span = span > spans->items ? span - 1 : NULL;
    }
    return NULL;
}

void spans_narrow_gap(const span_list *spans, uint64_t address, struct span *gap)
{
    const struct span *before = spans_before(spans, address);
    size_t next = before ? before - spans->items + 1 : 0;
    if (before)
        gap->start = MAX(gap->start, before->end);
    if (next < spans->count)
        gap->end = MIN(gap->end, spans->items[next].start);
}
