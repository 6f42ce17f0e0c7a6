/* The file in which an experiment keeps the loops of one module's sampled functions.
 * docs/format.md describes it. */
#pragma once

#include "symbolize/symbolizer.h"

struct cached_function {
    struct function_loops code;
    enum name_detail detail;
    uint64_t finder; /* loop_finder_version() */
    bool is_new;     /* this process has read its machine code */
};

/* All zeros is an empty one. */
struct loop_cache {
    ARRAY(struct cached_function *) functions;
    span_list extents; /* rising; each value is an index into `functions` */
};

/* Another release of prun or of Capstone may find more. */
uint64_t loop_finder_version(void);

/* NULL if no function holds the address. */
const struct cached_function *loop_cache_find(const struct loop_cache *cache, uint64_t address);
/* Takes its arrays over, and supersedes the one with the same start. Both pointers last until the
 * cache is freed. */
const struct cached_function *loop_cache_put(struct loop_cache *cache,
                                             struct cached_function function);

/* Adds the functions that it lacks. A file that is absent or damaged adds nothing. */
void loop_cache_read(struct loop_cache *cache, const char *path);
/* Does nothing where the experiment cannot be written to. */
void loop_cache_write(const struct loop_cache *cache, const char *path);
void loop_cache_free(struct loop_cache *cache);
