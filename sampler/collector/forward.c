/* --forward: plays the program's part towards the NVTX and ITT tools that the environment names. */
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/table.h"
#include "sampler/api/find_bridge.h"
#include "sampler/collector/itt.h"
#include "sampler/collector/nvtx.h"
#include "shm/injection.h"

static void *nvtx_slots[NVTX_MODULE_COUNT][NVTX_SLOT_COUNT];

static struct {
    struct itt_domain *(*domain_create)(const char *);
    void *(*string_handle_create)(const char *);
    void (*task_begin)(const struct itt_domain *, struct itt_id, struct itt_id, void *);
    void (*task_end)(const struct itt_domain *);
    struct itt_domain *domain;
} itt;

static void *open_tool(const char *variable)
{
    const char *path = getenv(variable);
    return path && *path && strcmp(file_name(path), COLLECTOR_LIBRARY) != 0
               ? dlopen(path, RTLD_LAZY)
               : NULL;
}

static int get_nvtx_slots(int module, void ****slots, unsigned *count)
{
    static void **pointers[NVTX_MODULE_COUNT][NVTX_SLOT_COUNT + 1];
    if (module < 1 || module >= NVTX_MODULE_COUNT)
        return 0;
    for (int slot = 1; slot < NVTX_SLOT_COUNT; slot++)
        pointers[module][slot] = &nvtx_slots[module][slot];
    if (slots)
        *slots = pointers[module];
    if (count)
        *count = NVTX_SLOT_COUNT;
    return 1;
}

static void ignore_version(uint32_t version)
{
    (void)version;
}

static const void *get_nvtx_table(uint32_t table)
{
    static const struct nvtx_callbacks callbacks = {sizeof callbacks, get_nvtx_slots};
    static const struct {
        size_t size;
        uint32_t version, unused;
        void (*set_tool_version)(uint32_t);
    } version = {sizeof version, NVTX_VERSION, 0, ignore_version};
    return table == NVTX_CALLBACKS_TABLE ? (const void *)&callbacks
           : table == NVTX_VERSION_TABLE ? &version
                                         : NULL;
}

static bool sends_nvtx, sends_itt;

static bool start_nvtx(void)
{
    void *tool = open_tool(NVTX_VARIABLE);
    int (*start)(nvtx_table_getter *) =
        tool ? (__typeof__(start))dlsym(tool, "InitializeInjectionNvtx2") : NULL;
    return start && start(get_nvtx_table) && nvtx_slots[NVTX_CORE][NVTX_PUSH_A] &&
           nvtx_slots[NVTX_CORE][NVTX_POP];
}

static bool start_itt(void)
{
    enum { TASKS_GROUP = 1 << 12, ALL_GROUPS = -1 };
#define WANTED(name)                                                \
    {                                                               \
        "__itt_" #name, (void **)&itt.name, NULL, NULL, TASKS_GROUP \
    }
    static struct itt_function functions[] = {WANTED(domain_create),
                                              WANTED(string_handle_create),
                                              WANTED(task_begin),
                                              WANTED(task_end),
                                              {0}};
    static struct itt_global global = {.magic = {0xed, 0xab, 0xab, 0xec, 0x0d, 0xee, 0xda, 0x30},
                                       .version = {3, 0, 20180723},
                                       .has_lock = true,
                                       .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                                       .functions = functions};
    global.library = open_tool(ITT_VARIABLE);
    void (*start)(struct itt_global *, int) =
        global.library ? (__typeof__(start))dlsym(global.library, "__itt_api_init") : NULL;
    if (start)
        start(&global, ALL_GROUPS);
    global.is_initialized = true;
    return itt.domain_create && itt.string_handle_create && itt.task_begin && itt.task_end &&
           (itt.domain = itt.domain_create("prun"));
}

/* The list has a pattern on each line. */
static bool is_wanted(const char *name)
{
    const char *list = find_bridge()->forward_names;
    bool matches = !*list;
    for (size_t length; *list && !matches; list += length + (list[length] != '\0')) {
        char *pattern = strndup(list, length = strcspn(list, "\n"));
        matches = pattern && (!strcasecmp(pattern, name) || !fnmatch(pattern, name, FNM_CASEFOLD));
        free(pattern);
    }
    return matches;
}

/* Only a program that has C++'s runtime has mangled names. */
extern char *__cxa_demangle(const char *, char *, size_t *, int *) __attribute__((weak));

static char *readable_name(const char *name, const void *function)
{
    Dl_info place = {.dli_fname = ""};
    char *made = NULL;
    if (function && dladdr(function, &place) && place.dli_saddr == function)
        name = place.dli_sname;
    else if (function)
        return asprintf(&made, "%s+%#tx", file_name(place.dli_fname),
                        (const char *)function - (const char *)place.dli_fbase) < 0
                   ? NULL
                   : made;
    if (__cxa_demangle && starts_with(name, "_Z"))
        made = __cxa_demangle(name, NULL, NULL, NULL);
    return made ? made : strdup(name);
}

struct prepared {
    char *name;
    void *itt_name;
};

static void *prepare(const char *name, const void *function)
{
    char *readable = readable_name(name, function);
    struct prepared *region = readable && is_wanted(readable) ? malloc(sizeof *region) : NULL;
    if (region)
        *region =
            (struct prepared){readable, sends_itt ? itt.string_handle_create(readable) : NULL};
    else
        free(readable);
    return region;
}

static void begin(void *handle)
{
    const struct prepared *region = handle;
    if (sends_nvtx)
        ((int (*)(const char *))nvtx_slots[NVTX_CORE][NVTX_PUSH_A])(region->name);
    if (sends_itt && itt.domain->is_enabled)
        itt.task_begin(itt.domain, (struct itt_id){0}, (struct itt_id){0}, region->itt_name);
}

static void end(void *handle)
{
    (void)handle;
    if (sends_itt && itt.domain->is_enabled)
        itt.task_end(itt.domain);
    if (sends_nvtx)
        ((int (*)(void))nvtx_slots[NVTX_CORE][NVTX_POP])();
}

/* The sampler calls this at the first region. */
EXPORTED void prun_start_forwarding(void);
void prun_start_forwarding(void)
{
    static const struct forwarder forwarder = {prepare, begin, end};
    const struct bridge *bridge = find_bridge();
    if (!bridge)
        return;
    sends_nvtx = (bridge->forward_targets >> API_NVTX & 1) && start_nvtx();
    sends_itt = (bridge->forward_targets >> API_ITT & 1) && start_itt();
    unsigned present = sends_nvtx << API_NVTX | sends_itt << API_ITT;
    bridge->set_forwarder(present ? &forwarder : NULL, bridge->forward_targets & ~present);
}
