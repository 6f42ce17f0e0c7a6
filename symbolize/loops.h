/* The loops of one function's machine code, and what each of them holds. */
#pragma once

#include "symbolize/dwarf_index.h"
#include "symbolize/flow_graph.h"

/* Caches store these numbers. */
enum code_state {
    CODE_DECODED,
    CODE_PARTLY_DECODED, /* so a loop may be missing */
    CODE_TOO_LARGE,
    CODE_UNKNOWN_CPU,
    CODE_NOT_IN_FILE,
    CODE_FILE_MISSING,
    CODE_STATES
};

/* The numbers of instructions are of its own body, without the loops inside. A cache stores it as
 * a row of numbers, so all fields have one type. */
struct code_loop {
    uint64_t start;  /* its lowest address */
    uint64_t outer;  /* the number of the loop around it, from 1; or 0 */
    uint64_t height; /* how deep loops nest inside it */

    /* A compiler makes several versions of a loop, such as a vector one and a scalar remainder.
     * This is the number of the one that stands for all, and has the lines of all. */
    uint64_t version_of;
    uint64_t anchor; /* an address in it, whose frame number `level` is the loop's function */
    uint64_t level;
    uint64_t first_line; /* 0 if unknown */
    uint64_t last_line;

    uint64_t arithmetic;
    uint64_t packed; /* of the arithmetic */
    /* The commonest width of the packed arithmetic, or without arithmetic of other packed work. */
    uint64_t vector_bits;
    uint64_t extensions; /* packed ones that not every CPU of the architecture has */
    uint64_t divisions;
    uint64_t gathers;
    uint64_t calls;
    uint64_t undecoded;
    uint64_t array_steps; /* uses of memory at an address that changes from pass to pass */
};

struct function_loops {
    struct span extent;
    enum code_state state;
    bool is_unoptimised;
    ARRAY(struct code_loop) loops;
    span_list bodies; /* rising; each value is the number of the innermost loop there */
};

/* `dwarf` may be NULL. Returns false if a part of it is missing, as dwarf_index_describe() does. */
bool function_loops_find(struct function_loops *found, const struct code_source *source,
                         struct dwarf_index *dwarf, struct span extent);
void function_loops_free(struct function_loops *found);

/* The innermost, or NULL. */
const struct code_loop *function_loops_at(const struct function_loops *found, uint64_t address);

/* The widths are numbered from 0: none, SCALABLE_BITS, and 64 to 512 bits. */
enum { VECTOR_WIDTHS = 6 };
unsigned vector_width_number(uint64_t bits);
unsigned vector_width_bits(unsigned number);
