/* The recorder's own mappings of the read-only parts of another process's modules. */
#pragma once

#include "base/support.h"
#include "unwind/memory.h"

/* A line of /proc/PID/maps. */
struct mapping {
    uintptr_t start;
    uintptr_t end;
    uint64_t offset;
    uint64_t inode;
    bool is_executable;
    bool is_writable;
    char *path;
};

typedef ARRAY(struct mapping) mapping_list;

typedef struct {
    ARRAY(struct window) windows;
    ARRAY(uint64_t) origins; /* for each, a hash of its file's path and its offset */
} mirror_list;

/* Brings them up to date for the process of `memory`, which then uses them. */
void mirrors_update(mirror_list *mirrors, const mapping_list *mappings, struct memory *memory);
void mirrors_free(mirror_list *mirrors);
