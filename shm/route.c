#include "shm/route.h"

#include <fcntl.h>

#include "base/system_calls.h"
#include "shm/container_command.h"
#include "shm/layout.h"

/* It is out of reach after a change of root or user. */
static bool can_reach(const char *folder)
{
    return syscall(SYS_faccessat, AT_FDCWD, folder, X_OK) == 0;
}

struct injection injection_for(struct injection usual, const struct exec_call *call)
{
    struct injection fitted = usual;
    struct target target = target_inspect(call->folder, call->path);
    bool is_runtime = target.kind != TARGET_UNKNOWN && is_container_runtime(call->path);
    /* Only a sampler can hide the variables that had to be added. */
    bool would_show = (target.kind == TARGET_STATIC || is_runtime) && usual.hide &&
                      !environment_value(call->environment, SESSION_VARIABLE);
    /* Any auditor breaks the program that valgrind runs. */
    bool is_valgrind = environment_value(call->environment, "VALGRIND_LAUNCHER");
    if (target.kind == TARGET_FOREIGN || would_show || is_valgrind ||
        !can_reach(usual.library_folder) ||
        (is_runtime &&
         !container_will_see(usual.library_folder, call->arguments, call->environment)))
        fitted.route = ROUTE_NONE;
    else if (is_runtime || target.kind == TARGET_STATIC ||
             (target.kind == TARGET_GLIBC && !is_same_file(target.loader, usual.known_loader)))
        fitted.route = ROUTE_GUARDED;
    else
        fitted.route = ROUTE_DIRECT;
    /* It may start other programs. Every libc but glibc ignores LD_AUDIT. */
    if (target.kind == TARGET_STATIC)
        fitted.preload = false;
    return fitted;
}
