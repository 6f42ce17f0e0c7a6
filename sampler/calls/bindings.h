/* A binding ties one library's definition of a function to the wrapper of its family. Each has an
 * entry point of its own, so every copy of a runtime in the process calls on into itself. */
#pragma once

#include "sampler/loader/dynamic_symbols.h"
#include "unwind/walk.h"

/* A row of a family's table. */
struct wrapped_function {
    const char *symbol;
    uint16_t id;     /* an enum call_id, if the function is counted */
    uint8_t variant; /* the family's to use */
    bool is_always_on;
};

struct wrapped_call;

struct binding {
    long (*wrapper)(struct wrapped_call *call);
    void *original;
    void *context; /* the family's to use */
    const struct wrapped_function *function;
    const struct link_map *definer; /* NULL once that is unloaded */
    bool is_glibcs;                 /* of another library's replacement less can be assumed */
    uint16_t next_in_chain;
};

/* Wrapped functions return at most a word, and only variadic ones take floating-point numbers. */
struct wrapped_call {
    long registers[ARGUMENT_REGISTERS];
    _Alignas(16) char vector_registers[8][16];
    struct frame caller;
    const struct binding *binding;
};

/* Beyond the function's own arguments it is junk from the caller's frame. */
static inline long call_argument(const struct wrapped_call *call, int position)
{
    return position < ARGUMENT_REGISTERS
               ? call->registers[position]
               : ((const long *)call->caller.sp)[position - ARGUMENT_REGISTERS];
}

/* A library whose functions are being wrapped. */
struct definer {
    const struct link_map *map;
    struct dynamic_symbols symbols;
    bool is_glibc;      /* in any namespace */
    bool precedes_libc; /* so the program gets its functions in place of libc's */
};

struct wrapper_family {
    const struct wrapped_function *functions; /* up to a NULL symbol */
    long (*wrapper)(struct wrapped_call *call);
    unsigned group; /* an enum call_group */
    /* Whether a definition is the function that its name suggests. May set the binding's context.
     * NULL admits all. */
    bool (*admits)(struct binding *binding, const struct definer *definer);
};

/* All the rest runs under the loader's lock. */

/* The entry point for a copy of `binding`; NULL if there is no room. */
void *bindings_add(const struct binding *binding);
bool bindings_hold_entry(const void *address);
unsigned bindings_count(void);
const struct binding *bindings_at(unsigned number);
/* The entry point that stands for this function under this name; or NULL. */
void *bindings_entry_for(const void *original, const char *symbol);
/* They go on working, since at exit the loader also announces libraries that are still in use. */
void bindings_release(const struct link_map *definer);
