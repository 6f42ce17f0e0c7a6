#include "launcher/accounting/call_counts.h"

#include "shm/calls.h"
#include "shm/tree.h"

#define MPI_NAME(name, ...) [CALL_MPI_##name] = {"MPI_" #name, CALLS_MPI},
#define IO_NAME(name, shown, ...) [CALL_##name] = {#shown, CALLS_IO},
#define WAIT_NAME(name) [CALL_##name] = {#name, CALLS_PTHREAD},
#define OMP_WAIT_NAME(name) [CALL_##name] = {#name, CALLS_OMP},
#define HEAP_NAME(name) [CALL_##name] = {#name, CALLS_HEAP},

/* clang-format off */
static const struct {
    const char *name;
    enum call_group group;
} functions[CALL_COUNT] = {
    MPI_CALLS(MPI_NAME) IO_CALLS(IO_NAME) VARIADIC_IO_CALLS(IO_NAME) WAIT_CALLS(WAIT_NAME)
    OMP_WAIT_CALLS(OMP_WAIT_NAME) HEAP_CALLS(HEAP_NAME)
    [CALL_PARALLEL_REGION] = {PARALLEL_REGION_NAME, CALLS_OMP},
    [CALL_PARALLEL_WORK] = {PARALLEL_WORK_NAME, CALLS_OMP},
};
/* clang-format on */

char *call_name(uint64_t code, enum call_group *group)
{
    *group = functions[code / 2 % CALL_COUNT].group;
    return concat(functions[code / 2 % CALL_COUNT].name, code % 2 ? "(sync)" : "", NULL);
}

static char *file_path(const struct shm *shm, uint32_t file)
{
    return file - 1 < SHM_FILE_PATH_BYTES
               ? xstrndup(&shm->file_paths[file - 1], SHM_FILE_PATH_BYTES - file)
               : xstrdup("");
}

void call_counts_copy(const struct shm *shm, uint32_t main_id, struct profile *profile)
{
    /* Reading the table would make the kernel allocate it. */
    if (!shm->call_groups)
        return;
    TABLE_EACH (entry, shm->calls) {
        uint64_t what = atomic_load(&entry->what), site = atomic_load(&entry->site);
        if (what_id(what) >= CALL_COUNT || !entry->calls)
            continue;
        enum call_group group = functions[what_id(what)].group;
        uint32_t detail = what_detail(what);
        bool is_sync = group == CALLS_MPI && detail == DETAIL_SYNC;
        bool has_site = frame_module(site) && frame_module(site) <= profile->modules.count;
        char *name = call_name(call_code(what_id(what), is_sync), &group);
        int64_t at_peak =
            entry->peak_number == shm->heap_peak_number ? entry->live_at_peak : entry->live;
        *ARRAY_ADD(profile->calls) = (struct profile_call){
            .name = name,
            .file = file_path(shm, group == CALLS_IO ? detail : 0),
            .group = group,
            .thread = what_thread_id(what) == main_id ? 0 : what_thread_id(what) % INT32_MAX + 1,
            .module = has_site ? frame_module(site) : 0,
            .address = has_site ? frame_address(site) : 0,
            .size_bin = group == CALLS_MPI ? detail % SIZE_BINS : 0,
            .calls = entry->calls,
            .ns = entry->ns,
            .bytes = entry->bytes,
            .live_at_peak = MAX(at_peak, 0),
        };
    }
}
