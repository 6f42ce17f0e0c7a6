/* The hooks, and the functions that they stand in for. A hook that may be cancelled in the real
 * function makes that a tail call where it can: old libgccs cannot unwind through our namespace. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <threads.h>

#include "sampler/hooks/table.h"

#define DECLARE_HOOK(name, result, ...) result hook_##name(__VA_ARGS__);
HOOKS(DECLARE_HOOK)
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
    OLD_HOOKS(DECLARE_OLD_REAL)
    BORROWED_FUNCTIONS(DECLARE_BORROWED)
    int *(*errno_location)(void); /* the program's errno, not ours */
} real;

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
