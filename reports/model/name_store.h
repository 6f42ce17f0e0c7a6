/* The frames at each address of each module. They come from the experiment's cache, else from a
 * file with the module's id, and are then cached: from then on no binary is needed. A cached name
 * gives way to a better one, as when debug files have been installed since. Any thread may ask. */
#pragma once

#include <pthread.h>

#include "base/map.h"
#include "format/profile.h"
#include "symbolize/symbolizer.h"

struct name_store;

struct name_library {
    const char *folder;
    pthread_mutex_t lock;
    ARRAY(struct name_store *) stores;
};

static inline struct name_library name_library_of(const char *folder)
{
    return (struct name_library){.folder = folder, .lock = PTHREAD_MUTEX_INITIALIZER};
}

/* Names with source and names without are cached apart, so that a report does not depend on the
 * rules of an earlier one. */
struct name_store *name_library_store(struct name_library *library,
                                      const struct profile_module *module, bool wants_source,
                                      bool usually_wants_source);
/* Borrowed from the library. Empty if no file of that build is at hand. */
source_frames name_store_find(struct name_store *store, uint64_t address);
/* The loops of the function at the address, which are cached like its names. Never NULL. */
const struct function_loops *name_store_loops(struct name_store *store, uint64_t address);
/* Whether the names that were found at the address lack a part of the module's DWARF. */
bool name_store_is_partial(struct name_store *store, uint64_t address);
/* The most that the files now at hand may give for the module. What was made of its names when this
 * was less is out of date. */
enum name_detail name_store_detail(struct name_store *store);

/* Saves the caches, if the experiment can be written to. */
void name_library_close(struct name_library *library);
