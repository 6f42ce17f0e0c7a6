/* Runs in the signal handler: makes system calls, none of which opens a file. */
#include "sampler/core/generated_code.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/system_calls.h"
#include "base/table.h"

enum { IMAGE_END_BYTES = 256 };

static uint64_t digest_of_perf_map(void)
{
    char digits[16] = "", *first = &digits[sizeof digits - 1], path[64];
    for (pid_t rest = process.pid; rest; rest /= 10)
        *--first = (char)('0' + rest % 10);
    stpcpy(stpcpy(stpcpy(path, PERF_MAP_FOLDER "/perf-"), first), ".map");
    struct stat file = {0};
    syscall(SYS_newfstatat, AT_FDCWD, path, &file, AT_SYMLINK_NOFOLLOW);
    return hash_bytes(file.st_size, &file.st_mtim, sizeof file.st_mtim);
}

/* A new object may get the entry and the memory of an old one, which leaves the descriptor as it
 * was. But the headers of its last sections, at the image's end, tell most objects apart. */
static uint64_t digest_of_newest(struct thread *thread, uint64_t digest, uint64_t address)
{
    struct jit_entry entry;
    char end[IMAGE_END_BYTES];
    if (!address || !memory_copy(&thread->walker.memory, address, &entry, sizeof entry))
        return digest;
    digest = hash_bytes(digest, &entry, sizeof entry);
    bool has_end = entry.image_size >= sizeof end &&
                   memory_copy(&thread->walker.memory, entry.image + entry.image_size - sizeof end,
                               end, sizeof end);
    return has_end ? hash_bytes(digest, end, sizeof end) : digest;
}

/* It changes when the process announces code. */
static uint64_t digest_of_announcements(struct thread *thread, const struct shm_code_space *space)
{
    uint64_t digest = digest_of_perf_map();
    struct jit_descriptor descriptor;
    TABLE_EACH (address, space->descriptors)
        if (*address &&
            memory_copy(&thread->walker.memory, *address, &descriptor, sizeof descriptor))
            digest = digest_of_newest(thread, hash_bytes(digest, &descriptor, sizeof descriptor),
                                      descriptor.first_entry);
    return digest;
}

void generated_code_note_walk(struct thread *thread)
{
    static _Atomic uint32_t known_version;
    if (!thread->slot)
        return;
    generated_frames_claim(&process.generated, thread->slot, &thread->stack);
    /* Where code has been replaced, the nodes of the last stack are the old code's. */
    thread->path.depth = 0;
    struct shm_code_space *space = code_space_of(process.shm, process.generated.module);
    if (!space)
        return;
    /* So are those that -g remembers. */
    uint32_t version = space->version;
    if (known_version != version && atomic_exchange(&known_version, version) != version)
        atomic_fetch_add(&process.map.generation, 1);
    if (!space->was_sampled)
        space->was_sampled = true;
    uint64_t digest = digest_of_announcements(thread, space);
    if (space->digest == digest || atomic_exchange(&space->digest, digest) == digest)
        return;
    atomic_compare_exchange_strong(&space->first_entry_after_news, &(uint32_t){0},
                                   process.shm->entry_count + 1);
    process_wake_launcher();
}
