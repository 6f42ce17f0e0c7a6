/* Between the preload library and the sampler, which it loads into a namespace of its own so that
 * libunwind's _Unwind_* symbols never meet the program. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* One for each row of the hook table, in its order. The exported symbol jumps to `target`. */
struct preload_stub {
    void *target;
    const char *symbol;
    long is_old;
};

struct preload_request {
    char ***environment;
    const struct link_map *first_module;
    void *(*find_next)(const char *symbol, bool is_old);
    struct preload_stub *stubs;
    bool tells_of_loads;
    void (*library_loaded)(void); /* set by the sampler; runs under the loader's lock */
};

void prun_start_preloaded(struct preload_request *request);
