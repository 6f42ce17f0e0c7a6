/* An NVTX and ITT tool, written against their own headers, that prints what it receives. */
#define NVTX_NO_IMPL
#define INTEL_NO_MACRO_BODY
#define INTEL_ITTNOTIFY_API_PRIVATE
#include <ittnotify.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int push(const char *name)
{
    return printf("nvtx(%s ", name);
}

static int pop(void)
{
    return printf("nvtx) ");
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    const NvtxExportTableVersionInfo *version = get_table(NVTX_ETID_VERSIONINFO);
    NvtxFunctionTable slots;
    unsigned count;
    if (version->version != NVTX_VERSION ||
        !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &slots, &count))
        return 0;
    *slots[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)(void *)push;
    *slots[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)(void *)pop;
    return 1;
}

static __itt_domain *create_domain(const char *name)
{
    static __itt_domain domain = {.flags = 1};
    domain.nameA = name;
    return &domain;
}

static __itt_string_handle *create_string(const char *text)
{
    __itt_string_handle *handle = calloc(1, sizeof *handle);
    handle->strA = strdup(text);
    return handle;
}

static void begin_task(const __itt_domain *domain, __itt_id id, __itt_id parent,
                       __itt_string_handle *name)
{
    printf("itt(%s ", domain && !id.d1 && !parent.d1 ? name->strA : "?");
}

static void end_task(void)
{
    printf("itt) ");
}

/* The public header leaves these two out. */
struct function {
    const char *name;
    void **slot, *before_start, *without_tool;
    int group;
};

struct global {
    long before[7];
    pthread_mutex_t lock;
    void *library, *error_handler, *paths;
    struct function *functions;
};

void __itt_api_init(struct global *global);
void __itt_api_init(struct global *global)
{
    for (struct function *function = global->functions; function->name; function++)
        *function->slot = !strcmp(function->name, "__itt_domain_create") ? (void *)create_domain
                          : !strcmp(function->name, "__itt_string_handle_create")
                              ? (void *)create_string
                          : !strcmp(function->name, "__itt_task_begin") ? (void *)begin_task
                          : !strcmp(function->name, "__itt_task_end")   ? (void *)end_task
                                                                        : function->without_tool;
}
