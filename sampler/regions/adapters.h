/* The adapters that stand in for functions of the program's libraries. */
#pragma once

#include <dlfcn.h>

#include "sampler/calls/wrappers.h"

extern const struct wrapper injection_wrappers[], caliper_wrappers[], foreign_wrappers[],
    function_wrappers[], perfflow_python_wrappers[];

extern struct program_loader {
    void *(*open)(Lmid_t namespace, const char *path, int flags);
    void *(*find)(void *library, const char *symbol);
} program_loader;

const char *collector_path(void);
