#include "launcher/job/resident_memory.h"

#include "base/proc.h"
#include "base/support.h"

uint64_t process_resident_bytes(pid_t pid)
{
    char text[128];
    if (!proc_is_own() || proc_read(text, sizeof text, "/proc/%d/statm", pid) <= 0)
        return 0;
    const char *second_field = strchr(text, ' ');
    return second_field ? strtoull(second_field, NULL, 10) * getpagesize() : 0;
}
