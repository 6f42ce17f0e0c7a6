#include "reports/merge/call_kinds.h"

#include "base/map.h"

/* A call's site is its first frame outside the runtimes, so MPI-IO and the calls inside it have the
 * same one. */
struct mpi_io_site {
    bool names_file;
    bool has_calls_inside;
    uint64_t ns_inside;
};

struct mpi_io_sites {
    ARRAY(struct mpi_io_site) sites;
    struct map numbers;
};

static struct mpi_io_site *site_of(const struct mpi_io_sites *known,
                                   const struct profile_call *call)
{
    uint32_t number = map_get(&known->numbers, call->module, call->address);
    return number && known->sites.count ? &known->sites.items[number - 1] : NULL;
}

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

/* `site` may be NULL. */
static struct call_kind kind_of_mpi_io(const struct profile_call *call, struct mpi_io_site *site)
{
    struct call_kind kind = {CALL_IS_MEASURED, CALLS_IO, .counts_for_file = true, call->ns};
    if (site && site->has_calls_inside && !site->names_file) {
        uint64_t inside = MIN(site->ns_inside, call->ns);
        site->ns_inside -= inside;
        kind.counts_for_file = false;
        kind.ns_for_file -= inside;
    }
    return kind;
}

struct call_kind *call_kinds_of(const struct profile *profile)
{
    struct call_kind *kinds = xcalloc(profile->calls.count + 1, sizeof *kinds);
    struct mpi_io_sites known = {0};
    ARRAY_EACH (call, profile->calls)
        if (is_mpi_io(call) && call->module) {
            uint32_t *number = map_at(&known.numbers, call->module, call->address);
            ARRAY_NUMBERED(known.sites, number, 0)->names_file |= *call->file != '\0';
        }
    ARRAY_EACH (call, profile->calls) {
        struct call_kind *kind = &kinds[call - profile->calls.items];
        struct mpi_io_site *site = call->group == CALLS_IO ? site_of(&known, call) : NULL;
        *kind = (struct call_kind){site ? CALL_IS_INSIDE_MPI_IO : role_in_openmp(call), call->group,
                                   .counts_for_file = !site || !site->names_file};
        kind->ns_for_file = kind->counts_for_file ? call->ns : 0;
        if (site) {
            site->has_calls_inside = true;
            site->ns_inside += call->ns;
        }
    }
    ARRAY_EACH (call, profile->calls)
        if (is_mpi_io(call))
            kinds[call - profile->calls.items] = kind_of_mpi_io(call, site_of(&known, call));
    free(known.sites.items);
    map_free(&known.numbers);
    return kinds;
}

bool facts_name_group(const json_t *facts, const char *group)
{
    size_t index;
    const json_t *name;
    json_array_foreach (json_object_get(facts, "groups"), index, name)
        if (json_is_string(name) && strcmp(json_string_value(name), group) == 0)
            return true;
    return false;
}

unsigned call_groups_of(const json_t *facts)
{
    unsigned groups = 0;
    for (int group = 0; group < CALL_GROUP_COUNT; group++)
        groups |= facts_name_group(facts, call_group_name(group)) << group;
    return groups;
}
