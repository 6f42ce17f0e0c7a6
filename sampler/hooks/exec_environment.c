#include "sampler/hooks/exec_environment.h"

#include <fcntl.h>
#include <limits.h>
#include <paths.h>

#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/core/own_pointers.h"
#include "sampler/core/withdrawal.h"

/* `last` is the last page that was found readable. */
static bool is_readable(const void *pointer, uintptr_t *last)
{
    uintptr_t page = (uintptr_t)pointer / SMALLEST_PAGE;
    bool is_known = page == *last;
    *last = page;
    return is_known || own_pointer_is_readable(pointer, 1);
}

/* Where it is not, the real function fails with EFAULT. */
static bool list_is_readable(char *const *list)
{
    uintptr_t list_page = UINTPTR_MAX, text_page = UINTPTR_MAX;
    for (; list && is_readable(list, &list_page); list++)
        if (!*list || !is_readable(*list, &text_page))
            return !*list;
    return !list;
}

static struct injection fitted_injection(const struct exec_call *call)
{
    struct injection injection = process.injection;
    /* The program's filter of system calls would kill the next sampler too. */
    if (sampler_is_withdrawn())
        injection.route = ROUTE_NONE;
    else
        injection = injection_for(injection, call);
    if (injection.route != ROUTE_DIRECT)
        process.shm->lost_the_sampler = true;
    return injection;
}

struct environment_plan plan_for_path(struct exec_call call)
{
    struct environment_plan plan = {.environment = call.environment};
    if (!sampler_is_withdrawn() &&
        !(list_is_readable(call.environment) && list_is_readable(call.arguments)))
        return plan;
    /* Under an inner prun, the program is that one's to profile. */
    const char *session = environment_value(call.environment, SESSION_VARIABLE);
    if (session && strcmp(session, process.injection.session) != 0)
        return plan;
    plan.injection = fitted_injection(&call);
    if (injection_changes(&plan.injection, call.environment))
        plan.space = injection_space(&plan.injection, call.environment);
    return plan;
}

struct environment_plan plan_for_name(struct exec_call call)
{
    const char *folders = environment_value(*process.environment, "PATH"), *name = call.path;
    if (sampler_is_withdrawn() || !own_pointer_is_readable(name, 1) || strchr(name, '/'))
        return plan_for_path(call);
    char path[PATH_MAX];
    call.path = path;
    for (const char *at = folders ? folders : "/bin:/usr/bin", *end;; at = end + 1) {
        end = strchrnul(at, ':');
        if (end - at + strlen("./") + strlen(name) < sizeof path) {
            stpcpy(stpcpy(mempcpy(path, at, end - at), end > at ? "/" : "./"), name);
            if (syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0)
                return plan_for_path(call);
        }
        if (!*end)
            return (struct environment_plan){.environment = call.environment};
    }
}

void prepare_environment_for_shell(void)
{
    char **environment = *process.environment;
    const char *session = environment_value(environment, SESSION_VARIABLE);
    if (!session)
        process.shm->lost_the_sampler = true;
    else if (strcmp(session, process.injection.session) == 0 &&
             fitted_injection(&(struct exec_call){AT_FDCWD, _PATH_BSHELL, NULL, environment})
                     .route == ROUTE_NONE)
        injection_remove(environment);
}
