/* Receives Kokkos's regions, kernels and sections. */
#include "sampler/collector/handles.h"
#include "sampler/collector/spans.h"

enum { REGIONS, KERNELS, MOST_SECTIONS = 1 << 14 };

#define DEFINE(name, ...)                      \
    EXPORTED void kokkosp_##name(__VA_ARGS__); \
    void kokkosp_##name(__VA_ARGS__)

/* A NULL name ends the innermost one. */
static void mark(uintptr_t domain, const char *name)
{
    const struct bridge *bridge = find_bridge();
    struct region_mark region = named_mark(API_KOKKOS, name);
    region.domain = domain;
    if (bridge && name)
        bridge->begin(&region);
    else if (bridge)
        bridge->end(&region);
}

/* Kokkos would otherwise wait for the device around every kernel. */
DEFINE(request_tool_settings, uint32_t count, bool *needs_fences)
{
    if (count)
        *needs_fences = false;
}

DEFINE(push_profile_region, const char *name)
{
    mark(REGIONS, name);
}

DEFINE(pop_profile_region, void)
{
    mark(REGIONS, NULL);
}

#define DEFINE_KERNEL(kind)                                               \
    DEFINE(begin_##kind, const char *name, uint32_t device, uint64_t *id) \
    {                                                                     \
        *id = device;                                                     \
        mark(KERNELS, name);                                              \
    }                                                                     \
    DEFINE(end_##kind, void)                                              \
    {                                                                     \
        mark(KERNELS, NULL);                                              \
    }
DEFINE_KERNEL(parallel_for)
DEFINE_KERNEL(parallel_reduce)
DEFINE_KERNEL(parallel_scan)

/* Ids are reused in turn, long after their sections are gone. */
static const struct handle *sections[MOST_SECTIONS];

DEFINE(create_profile_section, const char *name, uint32_t *id)
{
    static _Atomic uint32_t count;
    *id = count++;
    sections[*id % MOST_SECTIONS] = handle_of(name);
}

DEFINE(start_profile_section, uint32_t id)
{
    if (sections[id % MOST_SECTIONS])
        span_begin((struct span_id){API_KOKKOS, {id}}, sections[id % MOST_SECTIONS]->string.text);
}

DEFINE(stop_profile_section, uint32_t id)
{
    span_end((struct span_id){API_KOKKOS, {id}});
}
