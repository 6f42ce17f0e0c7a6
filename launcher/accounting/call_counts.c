#include "launcher/accounting/call_counts.h"

#include "launcher/job/call_names.h"
#include "shm/calls.h"
#include "shm/tree.h"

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
        enum call_group group = call_group_of(what_id(what));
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
