/* The sampler's entry point under LD_PRELOAD. */
#include "sampler/loader/preload.h"

#include "sampler/calls/install.h"
#include "sampler/core/process.h"
#include "sampler/hooks/hooks.h"
#include "sampler/loader/modules.h"

static const struct link_map *first_module;

static void on_library_loaded(void)
{
    wrappers_install_late(first_module);
}

EXPORTED void prun_start_preloaded(struct preload_request *request)
{
    if (!process_attach(*request->environment, true))
        return;
    process.environment = request->environment;
    *process.environment = injection_skip_hidden(*process.environment);
    inner_hooks_install_late(request->first_module);
    hooks_find_originals(request->find_next);
    process.misses_loads = !request->tells_of_loads;
    process_start();
    modules_follow_list(request->first_module);
    wrappers_install_late(request->first_module);
    first_module = request->first_module;
    request->library_loaded = on_library_loaded;
    for (const struct hook *hook = hooks; hook->symbol; hook++)
        if (!hook->original || *hook->original)
            request->stubs[hook - hooks].target = hook->replacement;
}
