/* The file in which an experiment keeps one module's names. docs/format.md describes it. */
#pragma once

#include "base/map.h"
#include "symbolize/symbolizer.h"

struct named_address {
    uint64_t address;
    enum name_detail detail;
    source_frames frames;
};

/* All zeros is an empty one. */
struct name_cache {
    struct word_table words; /* the frames' strings */
    struct map numbers;      /* from an address to 1 + its index in `entries` */
    ARRAY(struct named_address) entries;
};

/* Finds or adds it. A new one has no frames. The pointer lasts until the next call. */
struct named_address *name_cache_entry(struct name_cache *cache, uint64_t address);

/* Adds the addresses that have no frames yet, from a file of either version. One that is absent or
 * damaged adds nothing. */
void name_cache_read(struct name_cache *cache, const char *path);
/* Does nothing where the experiment cannot be written to. */
void name_cache_write(const struct name_cache *cache, const char *path);
void name_cache_free(struct name_cache *cache);
