#include "launcher/accounting/node_memory.h"

#include "base/proc.h"
#include "base/support.h"
#include "base/text.h"

/* Of equal limits the outermost is kept, since all the ranks under it share it. In a container,
 * the folders of the inner groups may be missing, and the root has the limit. */
static void apply_limits(struct node_memory *memory, const char *mount, char *group,
                         const char *file)
{
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        char text[32];
        long long limit;
        *end = '\0';
        proc_read(text, sizeof text, "%s%s/%s", mount, group, file);
        if (text_to_number(text, 1, (long long)memory->bytes, &limit))
            *memory =
                (struct node_memory){limit, reconcat(memory->cgroup, *group ? group : "/", NULL)};
    }
}

static bool lists_memory(char *controllers)
{
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "memory") == 0)
            return true;
    return false;
}

struct node_memory node_memory_within(uint64_t machine_bytes, const char *membership,
                                      const char *mounts)
{
    struct node_memory memory = {.bytes = machine_bytes};
    AUTO_FREE char *version_1_mount = concat(mounts, "/memory", NULL);
    AUTO_FREE char *lines = xstrdup(membership);
    for (char *rest = lines; rest;) {
        /* A line is NUMBER:CONTROLLERS:GROUP, and that of version 2 names no controllers. */
        char *group = strsep(&rest, "\n");
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (group && !*controllers)
            apply_limits(&memory, mounts, group, "memory.max");
        else if (group && lists_memory(controllers))
            apply_limits(&memory, version_1_mount, group, "memory.limit_in_bytes");
    }
    return memory;
}

const struct node_memory *node_memory(void)
{
    static struct node_memory memory;
    if (!memory.bytes) {
        char membership[8192];
        proc_read(membership, sizeof membership, "/proc/self/cgroup");
        memory = node_memory_within((uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                                    membership, "/sys/fs/cgroup");
    }
    return &memory;
}
