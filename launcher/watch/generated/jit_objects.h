/* Follows the objects that a process registers with the GDB JIT interface. They name its sites, and
 * their rules become rows. The process is only read, and may be changing its list meanwhile. */
#pragma once

#include "launcher/watch/generated/allowance.h"
#include "launcher/watch/generated/sites.h"

struct jit_objects {
    struct code_sites *sites;
    ARRAY(struct jit_object *) all; /* the oldest first */
    struct allowance finding;       /* of descriptors */
    struct allowance checking;      /* of whole lists */
    bool has_unknown_code;          /* since descriptors were last sought */
};

/* Names the site and returns true, if an object has it. */
bool jit_objects_add_site(struct jit_objects *objects, struct code_site *site);
/* `reader` is a thread of the process. */
void jit_objects_read_news(struct jit_objects *objects, pid_t reader, size_t sharers);
/* The sites keep their names. */
void jit_objects_end(struct jit_objects *objects);
