/* Intel Trace Collector's API, for C and for Fortran. */
#include <pthread.h>
#include <stdlib.h>

#include "sampler/api/find_bridge.h"
#include "sampler/api/fortran_text.h"

#pragma GCC visibility push(default)
#include "include/VT.h"
#pragma GCC visibility pop

enum { MOST_HANDLES = 1 << 16 };

/* By handle, from 1. Entries never change, so only definers take the lock. */
static const char *names[MOST_HANDLES];
static _Atomic int last_handle;

int VT_initialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc;
    (void)argv;
    return VT_OK;
}

int VT_finalize(void)
{
    return VT_OK;
}

int VT_classdef(const char *name, int *class_handle)
{
    if (!name || !class_handle)
        return VT_ERR_BADARG;
    *class_handle = VT_NOCLASS + 1;
    return VT_OK;
}

static int define(const char *name, size_t length, int *handle)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    int found = last_handle;
    while (found && (strncmp(names[found], name, length) != 0 || names[found][length]))
        found--;
    if (!found && last_handle + 1 < MOST_HANDLES &&
        (names[last_handle + 1] = strndup(name, length)))
        found = ++last_handle;
    pthread_mutex_unlock(&lock);
    *handle = found;
    return found ? VT_OK : VT_ERR_NOMEMORY;
}

int VT_funcdef(const char *name, int class_handle, int *handle)
{
    (void)class_handle;
    return name && handle ? define(name, strlen(name), handle) : VT_ERR_BADARG;
}

static int mark(bool begins, int handle)
{
    if (handle < (begins ? 1 : 0) || handle > last_handle)
        return VT_ERR_BADARG;
    const struct bridge *bridge = find_bridge();
    if (!bridge)
        return VT_OK;
    struct region_mark region = named_mark(API_VT, names[handle]);
    if (begins)
        bridge->begin(&region);
    else
        bridge->end(&region);
    return VT_OK;
}

int VT_begin(int handle)
{
    return mark(true, handle);
}

int VT_end(int handle)
{
    return mark(false, handle);
}

int VT_enter(int handle, int source_location)
{
    (void)source_location;
    return mark(true, handle);
}

int VT_leave(int source_location)
{
    (void)source_location;
    return mark(false, 0);
}

void VT_traceon(void)
{
    switch_process_recording(true);
}

void VT_traceoff(void)
{
    switch_process_recording(false);
}

#define DEFINE_FORTRAN(name, body, ...) \
    EXPORTED void name(__VA_ARGS__);    \
    void name(__VA_ARGS__)              \
    {                                   \
        body;                           \
    }

DEFINE_FORTRAN(vtinit_, *status = VT_OK, int *status)
DEFINE_FORTRAN(vtfini_, *status = VT_OK, int *status)
DEFINE_FORTRAN(vtclassdef_, *status = VT_classdef(name, handle), const char *name, int *handle,
               int *status)
DEFINE_FORTRAN(vtfuncdef_,
               *status = ((void)group, define(name, fortran_length(name, size), handle)),
               const char *name, const int *group, int *handle, int *status, int size)
DEFINE_FORTRAN(vtbegin_, *status = mark(true, *handle), const int *handle, int *status)
DEFINE_FORTRAN(vtend_, *status = mark(false, *handle), const int *handle, int *status)
DEFINE_FORTRAN(vttraceon_, VT_traceon(), void)
DEFINE_FORTRAN(vttraceoff_, VT_traceoff(), void)
