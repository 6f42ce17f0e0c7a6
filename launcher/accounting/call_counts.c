#include "launcher/accounting/call_counts.h"

#include "launcher/job/call_names.h"
#include "shm/generated_code.h"

static char *file_path(const struct shm_calls *calls, uint32_t file)
{
    return file - 1 < SHM_FILE_PATH_BYTES
               ? xstrndup(&calls->file_paths[file - 1], SHM_FILE_PATH_BYTES - file)
               : xstrdup("");
}

void call_counts_copy(const struct shm_calls *calls, uint32_t main_id, struct tree_copy *copy)
{
    struct profile *profile = copy->profile;
    for (uint32_t i = 0, count = calls ? calls_entry_count(calls) : 0; i < count; i++) {
        const struct shm_call *entry = &calls->entries[i];
        uint64_t what = atomic_load(&entry->what), site = entry->site;
        if (what_id(what) >= CALL_COUNT || !entry->calls)
            continue;
        enum call_group group = call_group_of(what_id(what));
        uint32_t bin = what_detail(what) >> FILE_BITS, file = what_detail(what) % (1 << FILE_BITS);
        bool is_sync = group == CALLS_MPI && bin == BIN_OF_SYNC;
        bool has_site = frame_module(site) && frame_module(site) <= profile->modules.count;
        char *name = call_name(call_code(what_id(what), is_sync), &group);
        int64_t at_peak =
            entry->peak_number == calls->heap_peak_number ? entry->live_at_peak : entry->live;
        *ARRAY_ADD(profile->calls) = (struct profile_call){
            .name = name,
            .file = file_path(calls, group == CALLS_IO || group == CALLS_MPI ? file : 0),
            .group = group,
            .thread = what_thread_id(what) == main_id ? 0 : what_thread_id(what) % INT32_MAX + 1,
            .module = has_site ? frame_module(site) : 0,
            .address = has_site ? frame_address(site) : 0,
            .size_bin = group == CALLS_MPI ? bin % SIZE_BINS : 0,
            .calls = entry->calls,
            .ns = entry->ns,
            .bytes = entry->bytes,
            .live_at_peak = MAX(at_peak, 0),
            .node = has_site || frame_is_generated(site) ? tree_copy_node(copy, entry->node) : 0,
        };
    }
}
