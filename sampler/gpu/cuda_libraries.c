/* A library that is loaded later gets whichever CUPTI of its name is there already. So the
 * program's own copy is sought first, and the system's last. */
#include "sampler/gpu/cuda_libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/libraries.h"

#define PATH_VARIABLE "PRUN_CUPTI"
#define PACKAGES_FOLDER "-packages/"

struct cupti_functions cupti;
struct driver_functions driver;

struct search {
    int newest; /* CUPTI must be no newer than the driver */
    char path[PATH_MAX];
};

/* `folders` is a list with colons, of paths below the first `length` bytes of `top`. */
static bool look_below(struct search *search, const char *top, size_t length, const char *folders)
{
    for (const char *end = folders; *end; folders = end + 1) {
        end = strchrnul(folders, ':');
        for (int major = search->newest; major >= OLDEST_CUDA; major--) {
            snprintf(search->path, sizeof search->path, "%.*s/%.*s/libcupti.so.%d", (int)length,
                     top, (int)(end - folders), folders, major);
            if (access(search->path, R_OK) == 0)
                return true;
        }
    }
    return false;
}

static int take_loaded(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct search *search = argument;
    (void)size;
    return library_is(module->dlpi_name, "libcupti*") &&
           snprintf(search->path, sizeof search->path, "%s", module->dlpi_name) > 0;
}

static int look_beside_toolkit(struct dl_phdr_info *module, size_t size, void *search)
{
    const char *path = module->dlpi_name;
    (void)size;
    return library_is(path, "libcudart*,libnvrtc*," CUDA_LIBRARIES) &&
           look_below(search, path, file_name(path) - path,
                      ".:../../cuda_cupti/lib:../extras/CUPTI/lib64:../../../extras/CUPTI/lib64");
}

static int look_among_wheels(struct dl_phdr_info *module, size_t size, void *search)
{
    const char *path = module->dlpi_name, *packages = strstr(path, PACKAGES_FOLDER);
    (void)size;
    return packages && look_below(search, path, packages - path + strlen(PACKAGES_FOLDER),
                                  "nvidia/cu13/lib:nvidia/cuda_cupti/lib");
}

static void *open_by_path(const struct search *search)
{
    return dlopen(search->path, RTLD_LAZY);
}

static bool look_in_toolkit(struct search *search, const char *top)
{
    return top && *top && look_below(search, top, strlen(top), "lib64:lib:extras/CUPTI/lib64");
}

static void *open_systems(struct search *search)
{
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"};
    TABLE_EACH (variable, variables)
        if (look_in_toolkit(search, getenv(*variable)))
            return open_by_path(search);
    for (int major = search->newest; major >= OLDEST_CUDA; major--) {
        snprintf(search->path, sizeof search->path, "libcupti.so.%d", major);
        void *library = open_by_path(search);
        if (library)
            return library;
    }
    return look_in_toolkit(search, "/usr/local/cuda") ? open_by_path(search) : NULL;
}

static void *open_cupti(int driver_version)
{
    static struct search search;
    const char *given = getenv(PATH_VARIABLE);
    search.newest = MIN(driver_version / 1000, NEWEST_CUDA);
    if (dl_iterate_phdr(take_loaded, &search))
        return open_by_path(&search);
    if (given && *given)
        return dlopen(look_below(&search, given, strlen(given), ".") ? search.path : given,
                      RTLD_LAZY);
    return dl_iterate_phdr(look_beside_toolkit, &search) ||
                   dl_iterate_phdr(look_among_wheels, &search)
               ? open_by_path(&search)
               : open_systems(&search);
}

static bool find_function(void *library, const char *symbol, void *pointer)
{
    void *function = dlsym(library, symbol);
    memcpy(pointer, &function, sizeof function);
    return function;
}

#define AND_IN_DRIVER(name, ...) &&find_function(library, "cu" #name, &driver.name)
#define AND_IN_CUPTI(name, ...) &&find_function(library, "cupti" #name, &cupti.name)

static bool load(enum notice *failure)
{
    int driver_version = 0;
    uint32_t version = 0;
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    *failure = NOTICE_UNKNOWN_CUPTI;
    if (!(library DRIVER_FUNCTIONS(AND_IN_DRIVER)) || driver.DriverGetVersion(&driver_version) ||
        driver_version / 1000 < OLDEST_CUDA)
        return false;
    if (!(library = open_cupti(driver_version)))
        *failure = NOTICE_NO_CUPTI;
    return library CUPTI_FUNCTIONS(AND_IN_CUPTI) && !cupti.GetVersion(&version) &&
           version >= OLDEST_CUPTI && version < FIRST_UNKNOWN_CUPTI;
}

bool cuda_libraries_load(enum notice *failure)
{
    bool is_loaded = load(failure);
    /* Or the program would find the error of a search that was not its own. */
    dlerror();
    return is_loaded;
}
