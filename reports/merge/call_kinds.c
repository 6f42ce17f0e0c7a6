#include "reports/merge/call_kinds.h"

#include "base/map.h"

/* What is known of the calls from one site. A call's site is its first frame outside the runtimes,
 * so MPI-IO and the calls inside it have the same one. */
enum { HAS_MPI_IO = 1, NAMES_FILE = 2, HAS_CALLS_INSIDE = 4 };

static bool is_mpi_io(const struct profile_call *call)
{
    return call->group == CALLS_MPI && starts_with(call->name, "MPI_File_");
}

static enum call_role role_in_openmp(const struct profile_call *call)
{
    return strcmp(call->name, PARALLEL_REGION_NAME) == 0 ? CALL_IS_PARALLEL_REGION
           : strcmp(call->name, PARALLEL_WORK_NAME) == 0 ? CALL_IS_PARALLEL_WORK
                                                         : CALL_IS_MEASURED;
}

struct call_kind *call_kinds_of(const struct profile *profile)
{
    struct call_kind *kinds = xcalloc(profile->calls.count + 1, sizeof *kinds);
    struct map sites = {0};
    ARRAY_EACH (call, profile->calls)
        if (is_mpi_io(call) && call->module)
            *map_at(&sites, call->module, call->address) |=
                HAS_MPI_IO | (*call->file ? NAMES_FILE : 0);
    ARRAY_EACH (call, profile->calls) {
        struct call_kind *kind = &kinds[call - profile->calls.items];
        *kind = (struct call_kind){role_in_openmp(call), call->group, call->group == CALLS_IO};
        uint32_t site = call->group == CALLS_IO ? map_get(&sites, call->module, call->address) : 0;
        if (!site)
            continue;
        kind->role = CALL_IS_INSIDE_MPI_IO;
        kind->counts_for_file = !(site & NAMES_FILE);
        *map_at(&sites, call->module, call->address) |= HAS_CALLS_INSIDE;
    }
    ARRAY_EACH (call, profile->calls)
        if (is_mpi_io(call))
            kinds[call - profile->calls.items] = (struct call_kind){
                CALL_IS_MEASURED, CALLS_IO,
                map_get(&sites, call->module, call->address) != (HAS_MPI_IO | HAS_CALLS_INSIDE)};
    map_free(&sites);
    return kinds;
}

unsigned call_groups_of(const json_t *facts)
{
    unsigned groups = 0;
    size_t index;
    const json_t *name;
    json_array_foreach (json_object_get(facts, "groups"), index, name)
        for (int group = 0; json_is_string(name) && group < CALL_GROUP_COUNT; group++)
            groups |= (strcmp(json_string_value(name), call_group_name(group)) == 0) << group;
    return groups;
}
