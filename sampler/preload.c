/* The sampler's entry point under LD_PRELOAD. */
#include "sampler/preload.h"

#include "sampler/calls/install.h"
#include "sampler/hooks/hooks.h"
#include "sampler/modules.h"
#include "sampler/process.h"

EXPORTED void prun_start_preloaded(const struct preload_request *request)
{
    if (!process_attach(*request->environment, true))
        return;
    process.environment = request->environment;
    *process.environment = injection_skip_hidden(*process.environment);
    inner_hooks_install_late(request->first_module);
    hooks_find_originals(request->find_next);
    process_start();
    modules_follow_list(request->first_module);
    wrappers_install_late(request->first_module);
    for (const struct hook *hook = hooks; hook->symbol; hook++)
        if (!hook->original || *hook->original)
            request->stubs[hook - hooks].target = hook->replacement;
}
