#include "reports/merge/exchange_values.h"

#include <math.h>

uint64_t exchange_number(struct exchange *x, uint64_t number, uint64_t limit)
{
    if (!x->is_writing)
        return read_below(&x->in, limit);
    bytes_put_number(&x->out, number);
    return number;
}

uint32_t exchange_index(struct exchange *x, uint32_t index, const renumbering *numbers)
{
    index = exchange_number(x, index, numbers->count);
    return x->is_writing || x->in.failed ? index : numbers->items[index];
}

/* Swapped, so that the many zeros and whole numbers are short. */
double exchange_real(struct exchange *x, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = __builtin_bswap64(exchange_number(x, __builtin_bswap64(bits), UINT64_MAX));
    memcpy(&value, &bits, sizeof value);
    return fabs(value) < 1e100 ? value : 0;
}

char *exchange_text(struct exchange *x, const char *text)
{
    if (!x->is_writing)
        return read_text(&x->in);
    bytes_put_text(&x->out, text);
    return xstrdup(text ? text : "");
}

void exchange_sum(struct exchange *x, double *sum)
{
    double value = exchange_real(x, *sum);
    *sum += x->is_writing ? 0 : value;
}

void exchange_max(struct exchange *x, double *greatest)
{
    double value = exchange_real(x, *greatest);
    *greatest = MAX(*greatest, value);
}

void exchange_flag(struct exchange *x, bool *any)
{
    *any |= exchange_number(x, *any, 2);
}

void exchange_events(struct exchange *x, double *sums)
{
    for (size_t i = 0; i < x->event_count; i++)
        exchange_sum(x, &sums[x->events[i]]);
}

void exchange_spread(struct exchange *x, struct spread *spread)
{
    struct spread later = {
        .seen = exchange_number(x, spread->seen, x->ranks->count - x->ranks_before + 1)};
    if (!later.seen)
        return;
    later.sum = exchange_real(x, spread->sum);
    later.min = exchange_real(x, spread->min);
    later.max = exchange_real(x, spread->max);
    later.min_rank = exchange_number(x, spread->min_rank, MAX_RANKS);
    later.max_rank = exchange_number(x, spread->max_rank, MAX_RANKS);
    if (!x->is_writing)
        spread_merge(spread, x->ranks, x->ranks_before, &later);
}

void exchange_json(struct exchange *x, json_t **value)
{
    AUTO_FREE char *given = x->is_writing && *value ? json_dumps(*value, JSON_COMPACT) : NULL;
    AUTO_FREE char *text = exchange_text(x, given);
    if (!*value)
        *value = json_loads(text, 0, NULL);
}

void exchange_rank_set(struct exchange *x, rank_set *set)
{
    EXCHANGE_EACH(x, i, set->count)
    {
        unsigned first = exchange_number(x, GIVEN(x, set->items[i].first), MAX_RANKS);
        unsigned length =
            exchange_number(x, GIVEN(x, set->items[i].last - first), MAX_RANKS - first);
        if (x->is_writing)
            continue;
        rank_set_append(set, first);
        set->items[set->count - 1].last += length;
    }
}

void exchange_ranks(struct exchange *x, rank_list *ranks)
{
    x->ranks = ranks;
    x->ranks_before = x->is_writing ? 0 : ranks->count;
    unsigned last = 0;
    EXCHANGE_EACH(x, i, ranks->count)
    {
        last += exchange_number(x, GIVEN(x, ranks->items[i] - last), MAX_RANKS - last);
        if (!x->is_writing)
            *ARRAY_ADD(*ranks) = last;
    }
}
