#include "reports/model/mpi_names.h"

#include <ctype.h>

#include "base/support.h"

static bool cut_suffix(char *name, const char *suffix)
{
    size_t length = strlen(name), cut = strlen(suffix);
    if (length <= cut || strcasecmp(name + length - cut, suffix) != 0)
        return false;
    name[length - cut] = '\0';
    return true;
}

char *mpi_c_name(const char *name, bool in_mpi_library)
{
    static const char *const fortran_suffixes[] = {"_f08ts", "_f08", "_fts", "_f"};
    /* Open MPI's MPI_Finalize jumps here, and so leaves no frame of its own. */
    if (strcmp(name, "ompi_mpi_finalize") == 0)
        return xstrdup("MPI_Finalize");
    /* So do some of MPICH's functions, to a twin that does all their work. */
    static const char twin[] = "internal_";
    if (in_mpi_library && starts_with(name, twin) && isupper((unsigned char)name[strlen(twin)])) {
        AUTO_FREE char *outer = concat("MPI_", name + strlen(twin), NULL);
        return mpi_c_name(outer, true);
    }
    bool is_internal = starts_with(name, "ompi_");
    name += is_internal || tolower((unsigned char)name[0]) == 'p';
    if (strncasecmp(name, "MPI_", 4) != 0 || !isalpha((unsigned char)name[4]) ||
        (!in_mpi_library && !starts_with(name, "MPI_")))
        return NULL;
    AUTO_FREE char *operation =
        xstrndup(name + 4, strcspn(name + 4, " ")); /* without folded aliases */
    while (cut_suffix(operation, "_"))
        continue;
    bool is_binding = cut_suffix(operation, "_large");
    TABLE_EACH (suffix, fortran_suffixes)
        is_binding |= cut_suffix(operation, *suffix);
    if (is_internal && !is_binding)
        return NULL;
    /* The forms for large counts. */
    cut_suffix(operation, "_c");
    for (char *at = operation; *at; at++)
        *at = (char)(at == operation ? toupper((unsigned char)*at) : tolower((unsigned char)*at));
    return concat("MPI_", operation, NULL);
}
