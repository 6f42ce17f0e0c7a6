#include "base/map.h"

#include "base/support.h"

struct map_entry {
    uint64_t second;
    uint32_t first_plus_one; /* 0 marks a free entry */
    uint32_t value;
};

static struct map_entry *find(const struct map *map, uint32_t first_plus_one, uint64_t second)
{
    uint64_t hash = (second ^ ((uint64_t)first_plus_one << 32)) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ (hash >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t at = hash >> 32;; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->first_plus_one ||
            (entry->first_plus_one == first_plus_one && entry->second == second))
            return entry;
    }
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 64;
    map->entries = xcalloc(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].first_plus_one)
            *find(map, old.entries[i].first_plus_one, old.entries[i].second) = old.entries[i];
    free(old.entries);
}

uint32_t *map_at(struct map *map, uint32_t first, uint64_t second)
{
    if (map->count * 2 >= map->capacity)
        grow(map);
    struct map_entry *entry = find(map, first + 1, second);
    if (!entry->first_plus_one) {
        *entry = (struct map_entry){.second = second, .first_plus_one = first + 1};
        map->count++;
    }
    return &entry->value;
}

uint32_t map_get(const struct map *map, uint32_t first, uint64_t second)
{
    return map->capacity ? find(map, first + 1, second)->value : 0;
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}
