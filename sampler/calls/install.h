/* Puts the wanted wrappers in place, by changing the symbol tables that define their functions. */
#pragma once

#include <link.h>
#include <stdbool.h>

/* For a module that nothing is bound to yet. `is_programs` is false in dlmopen's namespaces. */
void wrappers_install(const struct link_map *map, bool is_programs);
/* For those modules of the list that are new since the last call, and bound already. */
void wrappers_install_late(const struct link_map *first);
/* For a module that is about to be unloaded, so that its next load is wrapped afresh. */
void wrappers_forget(const struct link_map *map);

/* Whether the address is in the code of the program's libc. */
bool function_is_libcs(const void *function);
