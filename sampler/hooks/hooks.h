/* The hooks, and the functions that they stand in for. A hook that may be cancelled in the real
 * function makes that a tail call where it can: old libgccs cannot unwind through our namespace. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <threads.h>

#include "sampler/hooks/table.h"

#define DECLARE_HOOK(name, result, ...) result hook_##name(__VA_ARGS__);
HOOKS(DECLARE_HOOK)

#define DECLARE_REAL(name, result, ...) result (*name)(__VA_ARGS__);
extern struct real_functions {
    HOOKS(DECLARE_REAL)
    int *(*errno_location)(void); /* the program's errno, not ours */
} real;

struct hook {
    const char *symbol;
    void *replacement;
    void **original; /* NULL for an alias */
};

/* HOOKS, then HOOK_ALIASES, then a row of NULLs. */
extern const struct hook hooks[];

/* Fills in `real`. */
void hooks_find_originals(void *(*find)(const char *symbol));
