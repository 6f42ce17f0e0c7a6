/* Rules by address, shared by a process's threads without a lock. An entry is two words, and one
 * of them is mixed from both, so a half-written entry matches no address.
 * Runs in the signal handler: calls nothing. */
#pragma once

#include "unwind/rules.h"

enum { RULE_CACHE_SETS = 1 << 13, RULE_CACHE_WAYS = 2 };

struct cached_rule {
    _Atomic uint64_t check;
    _Atomic uint64_t bits;
};

/* All zeros is an empty cache. */
struct rule_cache {
    struct cached_rule sets[RULE_CACHE_SETS][RULE_CACHE_WAYS];
};

union rule_bits {
    struct rule rule;
    uint64_t bits;
};

#define RULE_CACHE_MIX UINT64_C(0x9e3779b97f4a7c15)

static inline struct cached_rule *rule_cache_set(struct rule_cache *cache, uintptr_t address)
{
    /* Neighbours share pages and cache lines; the high bits keep modules apart. */
    return cache->sets[(address / 4 + (address >> 15) * 1237) % RULE_CACHE_SETS];
}

static inline uintptr_t cached_rule_read(const struct cached_rule *entry, struct rule *rule)
{
    union rule_bits found = {.bits = atomic_load_explicit(&entry->bits, memory_order_relaxed)};
    *rule = found.rule;
    return atomic_load_explicit(&entry->check, memory_order_relaxed) ^ found.bits * RULE_CACHE_MIX;
}

static inline void cached_rule_write(struct cached_rule *entry, uintptr_t address, struct rule rule)
{
    uint64_t bits = (union rule_bits){.rule = rule}.bits;
    atomic_store_explicit(&entry->bits, bits, memory_order_relaxed);
    atomic_store_explicit(&entry->check, address ^ bits * RULE_CACHE_MIX, memory_order_relaxed);
}

static inline bool rule_cache_get(struct rule_cache *cache, uintptr_t address, struct rule *rule)
{
    const struct cached_rule *set = rule_cache_set(cache, address);
    return address && (cached_rule_read(&set[0], rule) == address ||
                       cached_rule_read(&set[1], rule) == address);
}

static inline void rule_cache_put(struct rule_cache *cache, uintptr_t address, struct rule rule)
{
    struct cached_rule *set = rule_cache_set(cache, address);
    struct rule older;
    uintptr_t older_address = cached_rule_read(&set[0], &older);
    cached_rule_write(&set[1], older_address, older);
    cached_rule_write(&set[0], address, rule);
}

static inline void rule_cache_forget(struct rule_cache *cache, uintptr_t start, uintptr_t end)
{
    for (int set = 0; set < RULE_CACHE_SETS; set++)
        for (int way = 0; way < RULE_CACHE_WAYS; way++) {
            struct rule rule;
            uintptr_t address = cached_rule_read(&cache->sets[set][way], &rule);
            if (address >= start && address < end)
                cached_rule_write(&cache->sets[set][way], 0, (struct rule){0});
        }
}
