#include "launcher/native_events.h"

#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

bool native_event_encode(const char *name, struct perf_event_attr *event)
{
    /* The part that libpfm's and the kernel's headers are sure to share. */
    struct perf_event_attr encoded = {.size = PERF_ATTR_SIZE_VER1};
    pfm_perf_encode_arg_t request = {.attr = &encoded, .size = sizeof request};
    if (pfm_initialize() != PFM_SUCCESS ||
        pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request) != PFM_SUCCESS)
        return false;
    memcpy(event, &encoded, PERF_ATTR_SIZE_VER1);
    return true;
}
