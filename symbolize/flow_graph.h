/* A function's basic blocks, and the ways between them. A way that cannot be read from the code,
 * such as an exception's or a computed goto's, is left out, so no cycle is made up. */
#pragma once

#include "symbolize/jump_tables.h"
#include "symbolize/spans.h"

/* What the module knows of its functions. */
struct code_source {
    Elf *elf;
    void *context;
    /* The extent of the function, or of its cold part, at an address; zeros if none is known. */
    struct span (*extent)(void *context, uint64_t address);
    /* The symbol that starts at an address, which may be a stub's; or NULL. */
    const char *(*symbol)(void *context, uint64_t address);
};

struct block {
    uint32_t first; /* indexes in `code` */
    uint32_t last;
    number_list successors;
    number_list predecessors;
    bool is_entry; /* of the function, or of a part of it */
};

struct flow_graph {
    instruction_list code; /* rising; with the parts that the compiler has moved away */
    ARRAY(struct block) blocks;
};

enum { LARGEST_FUNCTION_BYTES = 2 << 20 };

/* Empty if the file does not hold the function, or it is too large. */
struct flow_graph flow_graph_of(const struct code_source *source, struct span function);
void flow_graph_free(struct flow_graph *graph);
