#include "sampler/loader/restart.h"

#include <alloca.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/table.h"
#include "shm/layout.h"

/* The name that was executed keeps the process's name, but for a script it is not what runs. */
static const char *program_path(char *buffer)
{
    const char *executed = (const char *)getauxval(AT_EXECFN);
    if (!getauxval(AT_BASE) ||
        is_same_file(file_identity_of(executed), file_identity_of("/proc/self/exe")))
        return executed;
    buffer[MAX(readlink("/proc/self/exe", buffer, PATH_MAX - 1), 0)] = '\0';
    return buffer;
}

void restart_with_preload(struct injection injection, char *const *arguments)
{
    char **visible = injection_skip_hidden(environ);
    injection.preload = true;
    injection.hide = visible != environ;
    char **environment =
        injection_apply(&injection, visible, alloca(injection_space(&injection, visible)));
    static char path[PATH_MAX];
    execve(program_path(path), arguments, environment);
}

/* An auditor is the first module of its namespace. dladdr() crashes in an old loader's auditor. */
static int copy_own_folder(struct dl_phdr_info *module, size_t size, void *folder)
{
    (void)size;
    memcpy(folder, module->dlpi_name, file_name(module->dlpi_name) - module->dlpi_name);
    return 1;
}

bool loader_allows_auditing(char *const *arguments)
{
    static char folder[PATH_MAX];
    if (strverscmp(gnu_get_libc_version(), "2.35") >= 0)
        return true;
    const char *session = environment_value(environ, SESSION_VARIABLE);
    if (session && dl_iterate_phdr(copy_own_folder, folder))
        restart_with_preload((struct injection){.session = session, .library_folder = folder},
                             arguments);
    return false;
}
