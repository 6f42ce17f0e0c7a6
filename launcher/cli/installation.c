#include "launcher/cli/installation.h"

#include "base/support.h"
#include "launcher/cli/program.h"

static char *folder_beside(const char *executable)
{
    AUTO_FREE char *prefix = realpath(executable, NULL);
    for (int up = 0; prefix && up < 2 && strchr(prefix, '/'); up++)
        *strrchr(prefix, '/') = '\0';
    return concat(prefix ? prefix : "..", "/lib/prun", NULL);
}

char *library_folder(void)
{
    const char *chosen = getenv(LIBRARY_VARIABLE);
    if (chosen && *chosen) {
        char *real = realpath(chosen, NULL);
        return real ? real : xstrdup(chosen);
    }
    char *own = folder_beside("/proc/self/exe");
    /* aprun and srun --bcast copy prun away from its installation. */
    AUTO_FREE char *report = access(own, F_OK) == 0 ? NULL : program_search("prun-report");
    if (!report)
        return own;
    free(own);
    return folder_beside(report);
}

char *library_path(const char *name)
{
    char *folder = library_folder();
    return reconcat(folder, folder, "/", name, NULL);
}
