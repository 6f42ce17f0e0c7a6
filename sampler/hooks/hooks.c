#include "sampler/hooks/hooks.h"

struct real_functions real;

#define HOOK_ROW(name, ...) {#name, (void *)hook_##name, (void **)&real.name, false},
#define ALIAS_ROW(alias, name) {#alias, (void *)hook_##name, NULL, false},
#define OLD_ROW(name, ...) {#name, (void *)hook_old_##name, (void **)&real.old_##name, true},

const struct hook hooks[] = {HOOKS(HOOK_ROW) HOOK_ALIASES(ALIAS_ROW) OLD_HOOKS(OLD_ROW){0}};

void hooks_find_originals(void *(*find)(const char *symbol, bool is_old))
{
    for (const struct hook *hook = hooks; hook->symbol; hook++)
        if (hook->original)
            *hook->original = find(hook->symbol, hook->is_old);
#define BORROW(name) real.name = (__typeof__(name) *)find(#name, false);
    BORROWED_FUNCTIONS(BORROW)
    real.errno_location = (int *(*)(void))find("__errno_location", false);
}
