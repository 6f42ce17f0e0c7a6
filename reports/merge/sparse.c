#include "reports/merge/sparse.h"

static void *with_zeros(void *block, size_t size, size_t new_size)
{
    char *grown = xrealloc(block, new_size);
    memset(grown + size, 0, new_size - size);
    return grown;
}

void sparse_grow(struct sparse *sums, uint32_t index, size_t item_size)
{
    size_t capacity = (size_t)index + index / 4 + 64;
    sums->items = with_zeros(sums->items, sums->capacity * item_size, capacity * item_size);
    sums->is_touched = with_zeros(sums->is_touched, sums->capacity, capacity);
    sums->capacity = capacity;
}

static int compare_descending(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)right, *(const uint32_t *)left);
}

void sparse_sort_descending(struct sparse *sums)
{
    /* With many touched, a scan is faster than a sort. */
    if (sums->touched.count < sums->capacity / 64) {
        ARRAY_SORT(sums->touched, compare_descending);
        return;
    }
    size_t count = 0;
    for (size_t index = sums->capacity; index--;)
        if (sums->is_touched[index])
            sums->touched.items[count++] = index;
}

void sparse_clear(struct sparse *sums, size_t item_size)
{
    ARRAY_EACH (index, sums->touched) {
        memset((char *)sums->items + *index * item_size, 0, item_size);
        sums->is_touched[*index] = false;
    }
    sums->touched.count = 0;
}

void sparse_free(struct sparse *sums)
{
    free(sums->items);
    free(sums->is_touched);
    free(sums->touched.items);
    *sums = (struct sparse){0};
}
