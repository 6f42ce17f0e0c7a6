/* The environment variables that bring the sampler into a program. Allocates nothing, because the
 * sampler uses it between vfork and exec. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "shm/target.h"

#define SAMPLER_LIBRARY "libprun-sampler.so"
#define PRELOAD_LIBRARY "libprun-preload.so"
#define GUARD_LIBRARY "libprun-guard.so"
#define COLLECTOR_LIBRARY "libprun-collector.so"
#define GPU_LIBRARY "libprun-gpu.so"

/* These name the tool that receives a program's NVTX or ITT calls. */
#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"
#define ITT_VARIABLE "INTEL_LIBITTNOTIFY64"

/* Static TLS is added for the sampler's libc and for libraries that the loader leaves out of its
 * sums when there is an auditor. Every thread's stack pays for it, so it is small, and a program
 * whose libraries need more than the allowance is preloaded instead. */
enum { STATIC_TLS_ALLOWANCE = 2048, STATIC_TLS_ADDED = 4096 };

enum route {
    ROUTE_DIRECT,
    ROUTE_GUARDED, /* an auditing sampler gets the guard in front of it */
    ROUTE_NONE,    /* prun's libraries are taken out of the environment */
};

struct injection {
    const char *session;
    const char *library_folder; /* ends in a slash */
    bool preload;
    bool hide; /* ask the new program's sampler to hide the variables that had to be added */
    enum route route;
    struct file_identity known_loader; /* prun's own, which can load the sampler */
};

/* Whether injection_apply() has anything to do. `environment` may be NULL. */
bool injection_changes(const struct injection *injection, char *const *environment);
/* The bytes that injection_apply() needs. */
size_t injection_space(const struct injection *injection, char *const *environment);
/* Builds the new environment in `space`, which is aligned for pointers. The user's own entries in
 * each variable stay. */
char **injection_apply(const struct injection *injection, char *const *environment, void *space);

/* Takes prun's libraries out, in place. */
void injection_remove(char **environment);

/* Skips the variables that injection_apply() marked as hidden. */
char **injection_skip_hidden(char **environment);

const char *environment_value(char *const *environment, const char *name);
