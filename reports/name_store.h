/* The frames at each address of one module. They come from the experiment's cache, else from a
 * file with the module's id, and are then cached: from then on no binary is needed. */
#pragma once

#include "format/map.h"
#include "format/profile.h"
#include "symbolize/symbolizer.h"

struct name_store {
    const char *folder;
    const struct profile_module *module;
    bool wants_source;
    bool read_cache;
    bool sought_file;
    bool has_news;
    struct symbolizer *symbolizer;
    struct map numbers; /* from an address to 1 + its index in `entries` */
    ARRAY(struct named_address) entries;
};

struct named_address {
    uint64_t address;
    source_frames frames;
};

/* NULL if no file of that build is at hand. The result lasts until the next call. */
const source_frames *name_store_find(struct name_store *store, uint64_t address);

/* Saves the cache, if the experiment can be written to. */
void name_store_close(struct name_store *store);
