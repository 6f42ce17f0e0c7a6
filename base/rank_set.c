#include "base/rank_set.h"

#include "base/job.h"
#include "base/text.h"

static bool parse_range(char *text, struct rank_range *range)
{
    char *span = strsep(&text, ":");
    char *first_text = strsep(&span, "-");
    long long first, last, stride = 1;
    if (!text_to_number(first_text, 0, MAX_RANKS - 1, &first) ||
        !text_to_number(span ? span : first_text, first, MAX_RANKS - 1, &last) ||
        (text && !text_to_number(text, 1, MAX_RANKS, &stride)))
        return false;
    *range = (struct rank_range){first, last, stride};
    return true;
}

bool rank_set_parse(const char *text, rank_set *set)
{
    AUTO_FREE char *copy = xstrdup(text);
    for (char *rest = copy; rest;) {
        char *item = text_trim(strsep(&rest, ","));
        if (*item && !parse_range(item, ARRAY_ADD(*set)))
            return false;
    }
    return set->count > 0;
}

bool rank_set_contains(const rank_set *set, unsigned rank)
{
    ARRAY_EACH (range, *set)
        if (rank >= range->first && rank <= range->last &&
            (rank - range->first) % range->stride == 0)
            return true;
    return false;
}

void rank_set_append(rank_set *set, unsigned rank)
{
    if (set->count && set->items[set->count - 1].last + 1 == rank)
        set->items[set->count - 1].last = rank;
    else
        *ARRAY_ADD(*set) = (struct rank_range){rank, rank, 1};
}

size_t rank_set_size(const rank_set *set)
{
    size_t size = 0;
    ARRAY_EACH (range, *set)
        size += (range->last - range->first) / range->stride + 1;
    return size;
}

char *rank_set_text(const rank_set *set, size_t most)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (size_t i = 0; i < MIN(set->count, most); i++) {
        const struct rank_range *range = &set->items[i];
        fprintf(out, "%s%u", i ? "," : "", range->first);
        if (range->last > range->first)
            fprintf(out, "-%u", range->last);
        if (range->stride > 1)
            fprintf(out, ":%u", range->stride);
    }
    if (set->count > most)
        fputs(",...", out);
    fclose(out);
    return text;
}
