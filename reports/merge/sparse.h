/* An array of sums of which each rank touches a few. Only those are visited and cleared, however
 * large the model is. All zeros is an empty one. */
#pragma once

#include "base/support.h"

typedef ARRAY(uint32_t) index_list;

struct sparse {
    void *items;
    bool *is_touched;
    size_t capacity;
    index_list touched; /* in the order of first touch */
};

#define SPARSE(type)       \
    union {                \
        struct sparse raw; \
        type *items;       \
    }

/* A pointer to the item, which starts as zeros. It lasts until a higher index is touched. */
#define SPARSE_TOUCH(sums, index) \
    ((__typeof__((sums).items))sparse_touch(&(sums).raw, index, sizeof *(sums).items))
#define SPARSE_CLEAR(sums) sparse_clear(&(sums).raw, sizeof *(sums).items)
/* `index` points to each touched one. Touch no other meanwhile. */
#define SPARSE_EACH(index, sums) ARRAY_EACH (index, (sums).raw.touched)

void sparse_grow(struct sparse *sums, uint32_t index, size_t item_size);

static inline void *sparse_touch(struct sparse *sums, uint32_t index, size_t item_size)
{
    if (index >= sums->capacity)
        sparse_grow(sums, index, item_size);
    if (!sums->is_touched[index])
        *ARRAY_ADD(sums->touched) = index;
    sums->is_touched[index] = true;
    return (char *)sums->items + index * item_size;
}

static inline bool sparse_has(const struct sparse *sums, uint32_t index)
{
    return index < sums->capacity && sums->is_touched[index];
}

/* In a tree whose parents have the lower indexes, this visits children first. */
void sparse_sort_descending(struct sparse *sums);
void sparse_clear(struct sparse *sums, size_t item_size);
void sparse_free(struct sparse *sums);
