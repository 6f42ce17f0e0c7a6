/* Looks into a loaded module's dynamic symbol table, before the loader has relocated anything. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct dynamic_symbols {
    ElfW(Addr) bias;
    ElfW(Sym) * symbols;
    const char *names;
    const uint32_t *gnu_hash;
    const uint32_t *sysv_hash;
    const ElfW(Half) * versions;
    bool uses_static_tls;
    struct relocations {
        const ElfW(Rela) * first;
        size_t bytes;
    } relocations[2];
};

struct dynamic_symbols dynamic_symbols_of(const struct link_map *map);

/* The address of the default version's definition, or NULL. */
void *dynamic_symbols_find(const struct dynamic_symbols *table, const char *name);
/* That of a version which is no longer the default. */
void *dynamic_symbols_find_old(const struct dynamic_symbols *table, const char *name);

/* In bytes, or 0. */
size_t dynamic_symbols_size(const struct dynamic_symbols *table, const char *name);

/* The function that each version of `name` is, in turn; NULL at the end. `cursor` starts at 0. */
void *dynamic_symbols_next(const struct dynamic_symbols *table, const char *name, uint32_t *cursor);

/* Opens the symbol table for writing, or closes it again. */
bool dynamic_symbols_unlock(const struct link_map *map, const struct dynamic_symbols *table,
                            bool unlocked);

/* For a module that is relocated already: stores replace(target, symbol) in each of its bound
 * imports, unless that is NULL. */
void dynamic_symbols_rebind(const struct link_map *map,
                            void *(*replace)(void *target, const char *symbol));

/* Makes every later look-up of `name` find `replacement`: lazy or not, through the PLT or not.
 * Older versions that are a different function are left alone. The table must be unlocked. */
void dynamic_symbols_redirect(const struct dynamic_symbols *table, const char *name,
                              void *replacement);
/* The same for the versions that are the function `original`. */
void dynamic_symbols_replace(const struct dynamic_symbols *table, const char *name,
                             const void *original, void *replacement);

/* Whether `user` imports a thread-local variable that `owner` defines. */
bool dynamic_symbols_imports_tls(const struct dynamic_symbols *user,
                                 const struct dynamic_symbols *owner);
