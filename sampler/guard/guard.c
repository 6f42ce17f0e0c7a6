/* An auditor that goes before the sampler where the program's system is not prun's own, as in a
 * container. The sampler may need a newer glibc, or a library, than that system has. The program
 * must then run without a word from its loader, and the recorder samples it from outside. */
#include <fcntl.h>
#include <link.h>

#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/loader/restart.h"

#define EXPORTED __attribute__((visibility("default")))

static char **arguments;
static int held_stderr = -1;

__attribute__((constructor)) static void remember_arguments(int count, char **given)
{
    (void)count;
    arguments = given;
}

EXPORTED unsigned la_version(unsigned version)
{
    loader_allows_auditing(arguments);
    held_stderr = (int)syscall(SYS_fcntl, STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (held_stderr >= 0)
        close(STDERR_FILENO);
    return MIN(version, AUDIT_VERSION);
}

/* The first call comes when all auditors are loaded, and before any of the program's libraries. */
EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t namespace, uintptr_t *cookie)
{
    (void)map, (void)cookie;
    if (held_stderr >= 0 && namespace == LM_ID_BASE) {
        dup2(held_stderr, STDERR_FILENO);
        close(held_stderr);
        held_stderr = -1;
    }
    return 0;
}
