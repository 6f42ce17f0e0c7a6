/* The preload library: all of prun that the program's own namespace sees. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/table.h"
#include "sampler/hooks/table.h"
#include "sampler/loader/preload.h"
#include "shm/injection.h"

/* musl lacks these. A program that prun could not inspect may be linked with it. */
#pragma weak dladdr1
#pragma weak dlmopen
#pragma weak dlvsym

static struct preload_request request;

extern struct preload_stub preload_stubs[];
void *preload_resolve(struct preload_stub *stub);

static bool share_a_library(const void *first, const void *second)
{
    Dl_info one, other;
    return dladdr(first, &one) && dladdr(second, &other) && one.dli_fbase == other.dli_fbase;
}

/* Before glibc 2.36, dlsym(RTLD_NEXT) finds the oldest version of a symbol that has several. */
static const char *version_of(const char *symbol, bool is_old)
{
#define VERSION_ROW(name, version) {#name, version},
    static const struct {
        const char *symbol, *current;
    } versions[] = {OLD_HOOKS(VERSION_ROW)};
    TABLE_EACH (row, versions)
        if (strcmp(row->symbol, symbol) == 0)
            return is_old ? FIRST_VERSION : row->current;
    return NULL;
}

static void *find_next(const char *symbol, bool is_old)
{
    const char *version = version_of(symbol, is_old);
    void *next = dlsym(RTLD_NEXT, symbol);
    void *exact = version && dlvsym ? dlvsym(RTLD_NEXT, symbol, version) : next;
    /* Also keeps those from being tail calls: RTLD_NEXT goes by the caller's address. */
    if (!exact)
        dlerror();
    /* Another library's replacement has no version, and serves the callers of all. */
    return exact != next && share_a_library(exact, next) ? exact : next;
}

static void load_sampler(void)
{
    Dl_info self;
    struct link_map *first;
    if (!dlmopen || !dladdr1(preload_stubs, &self, (void **)&first, RTLD_DL_LINKMAP))
        return;
    while (first->l_prev)
        first = first->l_prev;
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s" SAMPLER_LIBRARY,
             (int)(file_name(self.dli_fname) - self.dli_fname), self.dli_fname);
    void *sampler = dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
    __typeof__(prun_start_preloaded) *start =
        sampler ? (__typeof__(start))dlsym(sampler, "prun_start_preloaded") : NULL;
    request = (struct preload_request){
        &environ, first, find_next, preload_stubs, request.tells_of_loads, NULL};
    if (start)
        start(&request);
    else
        dlerror();
}

__attribute__((constructor)) static void start_once(void)
{
    static bool started;
    if (started)
        return;
    started = true;
    int saved = errno;
    load_sampler();
    errno = saved;
}

/* For calls that come before our constructor. A new thread must not be missed; anything else may
 * come from a sanitizer that is half set up, and is only passed on. */
void *preload_resolve(struct preload_stub *stub)
{
    if (stub == &preload_stubs[0] || stub == &preload_stubs[1])
        start_once();
    if (!stub->target)
        stub->target = find_next(stub->symbol, stub->is_old);
    return stub->target;
}

/* The start-up code of every library calls this hook of gprof's, if there is one: after dlopen has
 * bound the new libraries, and before their constructors. A hook on dlopen itself would become the
 * caller, and the real caller's RUNPATH would be lost. A program built with -pg has its own. */
__attribute__((visibility("default"))) void __gmon_start__(void);

void __gmon_start__(void)
{
    request.tells_of_loads = true;
    /* Our own constructor is the last to run. libc is ready once it has set `environ`. */
    if (environ)
        start_once();
    if (request.library_loaded)
        request.library_loaded();
}
