/* NVTX, ITT, Kokkos and CUDA's driver load the tool that a variable names. Setting those would show
 * in the program's environment, and make Kokkos abort if a script then named a tool of its own. So
 * getenv answers with prun's library, and only while the variable is unset. */
#include <limits.h>

#include "base/libraries.h"
#include "sampler/core/triggers.h"
#include "sampler/devices/devices.h"
#include "sampler/gpu/cuda_names.h"
#include "sampler/loader/modules.h"
#include "sampler/regions/adapters.h"
#include "sampler/regions/forwarding.h"
#include "sampler/regions/state.h"
#include "sampler/regions/switches.h"

#define KOKKOS_VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_KOKKOS_VARIABLE "KOKKOS_PROFILE_LIBRARY"

struct program_loader program_loader;

static char *(*original_getenv)(const char *);

/* Another thread may be reading `path`, so no byte of it changes twice. */
static char *own_library(char *path, const char *name)
{
    const char *folder = process.injection.library_folder;
    stpcpy(mempcpy(path, folder, strlen(folder)), name);
    return path;
}

const char *collector_path(void)
{
    static char path[PATH_MAX + sizeof COLLECTOR_LIBRARY];
    return own_library(path, COLLECTOR_LIBRARY);
}

static const struct bridge *the_bridge(void)
{
    static struct bridge bridge = {.begin = region_begin,
                                   .end = region_end,
                                   .span = region_span,
                                   .record = recording_request,
                                   .save = await_save,
                                   .set_forwarder = forward_set};
    bridge.forward_targets = process.shm->forward_targets;
    bridge.forward_names = process.shm->forward_names;
    return &bridge;
}

/* A module's strings share a segment with its unwind tables. */
static bool module_holds(const struct code_range *range, const char *text)
{
    return range && memmem((const void *)range->tables_start,
                           range->tables_end - range->tables_start, text, strlen(text));
}

/* Kokkos has two names for the variable, and complains of the old one if it knows the new. */
static bool kokkos_takes_tool(const char *variable, const struct code_range *caller)
{
    bool has_other = original_getenv(KOKKOS_VARIABLE) || original_getenv(OLD_KOKKOS_VARIABLE);
    for (char **word = process.arguments; word && *word; word++)
        has_other |= starts_with(*word, "--kokkos-tools-lib");
    if (has_other) {
        atomic_fetch_or(&process.regions->apis_held_by_others, 1U << API_KOKKOS);
        return false;
    }
    if (module_holds(caller, "KokkosP: Library Loaded") ||
        module_holds(caller, "because kokkos-tools is disabled")) {
        atomic_fetch_or(&process.regions->troubles, REGIONS_KOKKOS_DECLINED);
        return false;
    }
    return strcmp(variable, KOKKOS_VARIABLE) == 0 || !module_holds(caller, KOKKOS_VARIABLE);
}

static char *answer(const char *name, enum region_api api, char *value, uintptr_t return_address)
{
    if (value && strcmp(file_name(value), COLLECTOR_LIBRARY) == 0)
        return value;
    modules_catch_up();
    const struct code_range *caller = code_map_find(&process.map, return_address);
    /* OpenMP and MPI runtimes ask for an ITT tool too, and get slower if there is one. */
    if (caller && caller->is_runtime)
        return value;
    if (value)
        atomic_fetch_or(&process.regions->apis_held_by_others, 1U << api);
    return value || (api == API_KOKKOS && !kokkos_takes_tool(name, caller))
               ? value
               : (char *)collector_path();
}

/* Others read the variable to learn whether they run under a profiler, and act on that. */
static char *answer_driver(char *value, uintptr_t return_address)
{
    static char path[PATH_MAX + sizeof GPU_LIBRARY];
    modules_catch_up();
    const struct code_range *caller = code_map_find(&process.map, return_address);
    const struct shm *shm = process.shm;
    if (!caller || !caller->module ||
        !library_is(&shm->paths[shm->modules[caller->module - 1].path], CUDA_DRIVER))
        return value;
    if (!value || !*value)
        return own_library(path, GPU_LIBRARY);
    process.shm->notices[NOTICE_GPU_TAKEN] = true;
    return value;
}

static char *wrap_getenv(const char *name)
{
    static const struct {
        const char *name;
        enum region_api api;
    } variables[] = {{NVTX_VARIABLE, API_NVTX},
                     {ITT_VARIABLE, API_ITT},
                     {KOKKOS_VARIABLE, API_KOKKOS},
                     {OLD_KOKKOS_VARIABLE, API_KOKKOS}};
    char *value = original_getenv(name);
    if (process.devices && strcmp(name, CUDA_INJECTION_VARIABLE) == 0)
        return answer_driver(value, (uintptr_t)__builtin_return_address(0));
    if (process.devices && name[0] == '=' && strcmp(name, DEVICE_BRIDGE_VARIABLE) == 0)
        return (char *)&device_bridge;
    if (!group_is_on(WANTED_REGIONS))
        return value;
    if (name[0] == '=' && strcmp(name, BRIDGE_VARIABLE) == 0)
        return (char *)the_bridge();
    TABLE_EACH (variable, variables)
        if (name[0] == variable->name[0] && strcmp(name, variable->name) == 0)
            return answer(name, variable->api, value, (uintptr_t)__builtin_return_address(0));
    return value;
}

const struct wrapper injection_wrappers[] = {
    {"getenv", (void *)wrap_getenv, (void **)&original_getenv, WANTED_TOOL_VARIABLES, false},
    {"dlmopen", NULL, (void **)&program_loader.open, WANTED_FORWARDING, false},
    {"dlsym", NULL, (void **)&program_loader.find, WANTED_FORWARDING, false},
    {0},
};
