/* The addresses in generated code at which one process's stacks have frames. Only these get names,
 * so memory grows with the profile and not with what the program announces. */
#pragma once

#include "base/support.h"
#include "shm/named_frames.h"

struct code_site {
    uint64_t address;        /* as a frame's key holds it */
    ARRAY(uint32_t) entries; /* of the shared tree */
    uint64_t frame;          /* the key of its named frame, or 0 */
    bool is_in_object;       /* of the GDB interface, so maps do not count */
    /* These are for map_names.c. */
    uint64_t map_position; /* when it was first seen */
    bool is_searched;
    bool is_tentative;
    unsigned guess_count;
    uint64_t guessed_at;
};

typedef ARRAY(struct code_site *) site_list;

struct code_sites {
    struct shm *shm;
    uint32_t module;
    site_list current; /* by address */
};

/* The index of the first site at or above `address` in a list that is sorted. */
size_t site_list_search(const site_list *list, uint64_t address);

/* NULL if there is none. */
struct code_site *sites_find(const struct code_sites *sites, uint64_t address);
struct code_site *sites_add(struct code_sites *sites, uint64_t address);

/* Other code has taken the place of the current site at `index`. Its nodes get other keys, so that
 * later samples make new ones. The site lives on, and may still get its name. */
void sites_replace(struct code_sites *sites, size_t index);
/* The site that such a key's address stands for, or NULL. */
const struct code_site *replaced_site(uint64_t number);
