/* Puts the hooks in place that no library exports. */
#include "base/libraries.h"
#include "base/table.h"
#include "sampler/hooks/hooks.h"
#include "sampler/loader/dynamic_symbols.h"

#define HOOK_ROW(name, ...) {#name, (void *)hook_##name, (void **)&real.name, false},
static const struct hook inner_hooks[] = {INNER_HOOKS(HOOK_ROW){0}};
static const struct hook *const families[] = {inner_hooks, wait_hooks};

void inner_hooks_install(const struct link_map *map)
{
    struct dynamic_symbols table = dynamic_symbols_of(map);
    if (!library_is(map->l_name, GLIBC_PARTS) || !dynamic_symbols_unlock(map, &table, true))
        return;
    TABLE_EACH (family, families)
        for (const struct hook *hook = *family; hook->symbol; hook++) {
            /* Of two definitions, programs get the first. */
            if (*hook->original || (*family == wait_hooks && !wait_hook_is_needed(hook)))
                continue;
            *hook->original = dynamic_symbols_find(&table, hook->symbol);
            dynamic_symbols_redirect(&table, hook->symbol, hook->replacement);
        }
    dynamic_symbols_unlock(map, &table, false);
}

static void *replacement_for(void *original, const char *symbol)
{
    (void)symbol;
    TABLE_EACH (family, families)
        for (const struct hook *hook = *family; original && hook->symbol; hook++)
            if (*hook->original == original)
                return hook->replacement;
    return NULL;
}

void inner_hooks_install_late(const struct link_map *first)
{
    for (const struct link_map *map = first; map; map = map->l_next)
        inner_hooks_install(map);
    for (const struct link_map *map = first; map; map = map->l_next)
        dynamic_symbols_rebind(map, replacement_for);
}
