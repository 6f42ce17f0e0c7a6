/* The entry points under LD_AUDIT. There is no la_symbind or la_pltenter: those would slow down or
 * reroute every call between libraries. */
#include <unistd.h>

#include "base/libraries.h"
#include "base/table.h"
#include "sampler/calls/install.h"
#include "sampler/core/process.h"
#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"
#include "sampler/hooks/new_threads.h"
#include "sampler/loader/audit_limits.h"
#include "sampler/loader/dynamic_symbols.h"
#include "sampler/loader/modules.h"
#include "sampler/loader/restart.h"
#include "sampler/python/interpreter.h"

static struct dynamic_symbols program, libc;
static bool starting = true;

static void *find_in_libc(const char *symbol, bool is_old)
{
    return (is_old ? dynamic_symbols_find_old : dynamic_symbols_find)(&libc, symbol);
}

static void hook_libc(const struct link_map *map)
{
    libc = dynamic_symbols_of(map);
    /* The program has its own copy of a variable that it names. */
    process.environment = dynamic_symbols_find(&program, "__environ");
    if (!process.environment)
        process.environment = dynamic_symbols_find(&libc, "__environ");
    inner_hooks_install(map);
    hooks_find_originals(find_in_libc);

    if (!dynamic_symbols_unlock(map, &libc, true))
        return;
    for (const struct hook *hook = hooks; hook->symbol; hook++)
        dynamic_symbols_replace(&libc, hook->symbol, find_in_libc(hook->symbol, hook->is_old),
                                hook->replacement);
    dynamic_symbols_unlock(map, &libc, false);
}

/* An old loader aborts if an auditor declines. So one that has nothing to do stays, and is idle. */
EXPORTED unsigned la_version(unsigned version)
{
    if (loader_allows_auditing(process.arguments) && process_attach(environ, false))
        process_start();
    return MIN(version, AUDIT_VERSION);
}

EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t namespace, uintptr_t *cookie)
{
    *cookie = (uintptr_t)map;
    if (!process.shm || sampler_is_withdrawn())
        return 0;
    if (starting && namespace == LM_ID_BASE) {
        audit_limits_check(map);
        if (!map->l_name[0])
            program = dynamic_symbols_of(map);
        if (!libc.symbols && library_is(map->l_name, LIBC))
            hook_libc(map);
    }
    if (namespace != LM_ID_BASE)
        new_threads_hook_namespace(map, namespace);
    python_notice_module(map);
    wrappers_install(map, namespace == LM_ID_BASE);
    modules_add(map, starting);
    return 0;
}

EXPORTED unsigned la_objclose(uintptr_t *cookie)
{
    const struct link_map *map = (const struct link_map *)*cookie;
    if (process.shm && !sampler_is_withdrawn() && modules_remove(map))
        wrappers_forget(map);
    return 0;
}

EXPORTED void la_activity(uintptr_t *cookie, unsigned activity)
{
    (void)cookie;
    if (activity == LA_ACT_CONSISTENT && libc.symbols)
        starting = false;
}

EXPORTED void la_preinit(uintptr_t *cookie)
{
    (void)cookie;
    if (process.environment)
        *process.environment = injection_skip_hidden(*process.environment);
}
