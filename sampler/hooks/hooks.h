/* The hooks, and the functions that they stand in for. */
#pragma once

#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <threads.h>

#include "sampler/hooks/table.h"

typedef int module_visitor(struct dl_phdr_info *module, size_t size, void *data);

#define DECLARE_HOOK(name, result, ...) result hook_##name(__VA_ARGS__);
HOOKS(DECLARE_HOOK)
INNER_HOOKS(DECLARE_HOOK)
#define DECLARE_OLD_HOOK(name, ...) __typeof__(hook_##name) hook_old_##name;
OLD_HOOKS(DECLARE_OLD_HOOK)

/* Before glibc 2.34 these are libpthread's, and a second copy of that would corrupt the first's
 * list of threads. So the sampler calls the program's. */
#define BORROWED_FUNCTIONS(X) \
    X(pthread_attr_getstack)  \
    X(pthread_attr_setstacksize) X(pthread_attr_destroy) X(pthread_getattr_default_np)

#define DECLARE_REAL(name, result, ...) result (*name)(__VA_ARGS__);
#define DECLARE_OLD_REAL(name, ...) __typeof__(hook_##name) *old_##name;
#define DECLARE_BORROWED(name) __typeof__(name) *name;
extern struct real_functions {
    HOOKS(DECLARE_REAL)
    INNER_HOOKS(DECLARE_REAL)
    OLD_HOOKS(DECLARE_OLD_REAL)
    BORROWED_FUNCTIONS(DECLARE_BORROWED)
    int *(*errno_location)(void); /* the program's errno, not ours */
} real;

static inline int hook_fails_with(int error)
{
    *real.errno_location() = error;
    return -1;
}

struct hook {
    const char *symbol;
    void *replacement;
    void **original; /* NULL for an alias */
    bool is_old;
};

/* HOOKS, HOOK_ALIASES, OLD_HOOKS, and a row of NULLs. */
extern const struct hook hooks[];

/* Fills in `real`. */
void hooks_find_originals(void *(*find)(const char *symbol, bool is_old));

/* A row for each of wait_table.h's functions, and one of NULLs. */
extern const struct hook wait_hooks[];
bool wait_hook_is_needed(const struct hook *hook);

/* Redirects the INNER_HOOKS and the waits, if `map` is a part of glibc. They lie under all other
 * hooks and wrappers, so this comes before those look for their originals. */
void inner_hooks_install(const struct link_map *map);
/* The same for a list of modules that are relocated already. */
void inner_hooks_install_late(const struct link_map *first);

/* Lets each signalfd take all that the program asked for. */
void signal_files_widen(void);

/* prctl or seccomp, by the system call's number. */
long restriction_call(long number, long a0, long a1, long a2, long a3, long a4);

struct detour {
    void *next; /* NULL: return `result` */
    long result;
};

/* Each gets its function's first two arguments, and the address of the call. */
struct detour detour_syscall(long number, long first);
struct detour detour_dl_iterate_phdr(module_visitor *visitor, void *data, uintptr_t caller);
