#pragma once

#include <dlfcn.h>
#include <link.h>

/* A library that dlmopen() loads has a libc of its own, which must also start that library's
 * threads. Call this for each module of a namespace other than the program's. */
void new_threads_hook_namespace(const struct link_map *map, Lmid_t namespace);
