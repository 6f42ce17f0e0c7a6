#include "sampler/hooks/hooks.h"

struct real_functions real;

#define HOOK_ROW(name, ...) {#name, (void *)hook_##name, (void **)&real.name},
#define ALIAS_ROW(alias, name) {#alias, (void *)hook_##name, NULL},

const struct hook hooks[] = {HOOKS(HOOK_ROW) HOOK_ALIASES(ALIAS_ROW){0}};

void hooks_find_originals(void *(*find)(const char *symbol))
{
    for (const struct hook *hook = hooks; hook->symbol; hook++)
        if (hook->original)
            *hook->original = find(hook->symbol);
    real.errno_location = (int *(*)(void))find("__errno_location");
}
