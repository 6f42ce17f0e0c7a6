#include "reports/model/system_headers.h"

#include <fnmatch.h>

#include "base/support.h"
#include "reports/model/source_paths.h"

/* Shell patterns for a path from the first folder that the user's file does not share. */
static const char *const foreign_paths[] = {
    /* Compilers and their standard libraries. */
    "*/usr/include/*", "*/usr/local/include/*", "*/usr/lib/*", "*/usr/lib64/*", "*/include/c++/*",
    "*/lib*/gcc/*", "*/lib*/clang/*", "*/compiler*/include*/*", "*/rustc/*/library/*",
    /* Package managers. Spack and environment modules have the version in a folder's name. */
    "*conda*/include/*", "*mamba*/include/*", "*miniforge*/include/*", "*/envs/*/include/*",
    "*/site-packages/*", "*/dist-packages/*", "*/spack/*/include/*", "*/.spack-env/*",
    "*[0-9].[0-9]*/include/*", "*/.cargo/registry/*", "*/vcpkg*/*", "*/.conan*/*",
    /* Copies inside the program's own tree. */
    "*/third[-_]party/*", "*/thirdparty/*", "*/3rdparty/*", "*/extern/*", "*/external/*",
    "*/externals/*", "*/vendor/*", "*/_deps/*", "*/subprojects/*", "*/tpl/*", "*/tpls/*",
    /* Libraries that consist of headers, wherever they lie. */
    "*/Eigen/*", "*/boost/*", "*/Kokkos_*", "*/desul/*", "*/RAJA/*", "*/camp/*", "*/thrust/*",
    "*/cub/*", "*/xsimd/*", "*/xtensor/*", "*/simde/*", "*/hwy/*", "*/armadillo_bits/*",
    "*/blaze/*", "*/tbb/*", "*/fmt/*", "*/pybind11/*"};

static bool is_compiled_by_itself(const char *file)
{
    static const char *const endings[] = {".c", ".cc", ".cpp", ".cxx", ".cu", ".f", ".f90"};
    const char *ending = strrchr(file, '.');
    TABLE_EACH (known, endings)
        if (ending && strcasecmp(ending, *known) == 0)
            return true;
    return false;
}

bool is_system_header(const char *file, const char *users_file)
{
    if (!file || is_compiled_by_itself(file))
        return false;
    AUTO_FREE char *path = path_normalized(file);
    AUTO_FREE char *users_path = path_normalized(users_file ? users_file : "");
    const char *rest = path;
    for (size_t i = 0; path[i] && path[i] == users_path[i]; i++)
        rest = path[i] == '/' ? path + i : rest;
    /* Sources are built in /usr/src, which does not make /usr/include theirs. */
    rest = rest == path + strlen("/usr") && starts_with(path, "/usr/") ? path : rest;
    TABLE_EACH (pattern, foreign_paths)
        if (fnmatch(*pattern, rest, FNM_CASEFOLD) == 0)
            return true;
    /* Any other prefix, such as /sw/NAME/include, if the program is somewhere else altogether. */
    return users_file && rest == path && *file == '/' && strstr(path, "/include/");
}
