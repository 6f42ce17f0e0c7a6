#include "launcher/events/catalog/native_events.h"

#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <string.h>

enum { MAX_UNITS = 4096, MAX_NAME_SIZE = 256 };

enum native_outcome native_event_encode(const char *name, struct perf_event_attr *event)
{
    /* The part that libpfm's and the kernel's headers are sure to share. */
    struct perf_event_attr encoded = {.size = PERF_ATTR_SIZE_VER1};
    pfm_perf_encode_arg_t request = {.attr = &encoded, .size = sizeof request};
    int error = pfm_initialize();
    if (!error)
        error = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    if (error == PFM_ERR_ATTR || error == PFM_ERR_ATTR_VAL || error == PFM_ERR_ATTR_SET ||
        error == PFM_ERR_UMASK || error == PFM_ERR_FEATCOMB)
        return NATIVE_MISQUALIFIED;
    if (error)
        return NATIVE_UNKNOWN;
    memcpy(event, &encoded, PERF_ATTR_SIZE_VER1);
    return NATIVE_FOUND;
}

void native_events_each(void (*visit)(const char *name, const char *description, void *context),
                        void *context)
{
    if (pfm_initialize() != PFM_SUCCESS)
        return;
    /* The library may know more units than its header did. */
    for (int unit = PFM_PMU_NONE; unit < MAX_UNITS; unit++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (pfm_get_pmu_info((pfm_pmu_t)unit, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type == PFM_PMU_TYPE_UNCORE)
            continue;
        bool is_the_processor = pmu.type == PFM_PMU_TYPE_CORE && !pmu.is_dfl;
        for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
            pfm_event_info_t info = {.size = sizeof info};
            if (pfm_get_event_info(index, PFM_OS_PERF_EVENT, &info) != PFM_SUCCESS)
                continue;
            char qualified[MAX_NAME_SIZE];
            snprintf(qualified, sizeof qualified, "%s::%s", pmu.name, info.name);
            visit(is_the_processor ? info.name : qualified, info.desc, context);
        }
    }
}
