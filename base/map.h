/* A hash map from a pair of integers to an index: the look-up behind every merged tree. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty map. */
struct map {
    struct map_entry *entries;
    size_t count;
    size_t capacity;
};

/* The value for the key, which starts as 0. The pointer lasts until the next call. */
uint32_t *map_at(struct map *map, uint32_t first, uint64_t second);
/* 0 if the map does not have the key. */
uint32_t map_get(const struct map *map, uint32_t first, uint64_t second);
void map_free(struct map *map);

/* The item of an ARRAY that a map's value numbers from 1. For 0, it adds and numbers one, with the
 * initializers that follow. */
#define ARRAY_NUMBERED(array, number, ...)                                                        \
    (*(number) && (array).count ? &(array).items[*(number)-1]                                     \
                                : (*ARRAY_ADD(array) = (__typeof__(*(array).items)){__VA_ARGS__}, \
                                   *(number) = (array).count, &(array).items[(array).count - 1]))
