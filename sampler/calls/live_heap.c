#include "sampler/calls/live_heap.h"

#include <errno.h>
#include <sys/uio.h>

#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/core/withdrawal.h"

enum {
    SETS = 1 << 14,
    WAYS = 8,
    LEAST_INTERVAL = 4 * 1024,
    /* The interval grows with the heap, so that about this many blocks are followed. */
    FOLLOWED_BLOCKS = 8192,
    /* A process that has ended can raise the peak by one part in this many before it is noticed. */
    PEAK_PRECISION = 256,
    BEING_CHANGED = -1, /* in place of an owner's pid */
};

static _Alignas(64) _Atomic uintptr_t addresses[SETS][WAYS];
static struct followed_block blocks[SETS][WAYS];
static bool has_spilled[SETS]; /* blocks of this set may be in their second one */
static bool follows_any;
static int64_t bytes_until_sweep;

uint32_t live_heap_owner;

static size_t set_of(const void *block, bool is_second)
{
    return ((uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15) >> (is_second ? 26 : 40)) % SETS;
}

/* An entry notes what it held at the latest peak only when it first changes after that. Returns
 * what is live in the rank. */
static int64_t change_live(struct shm_call *entry, int64_t change)
{
    uint32_t peak_number = atomic_load(&process.calls->heap_peak_number);
    int64_t before = atomic_fetch_add(&entry->live, change);
    if (entry->peak_number != peak_number) {
        entry->live_at_peak = before;
        entry->peak_number = peak_number;
    }
    return atomic_fetch_add(&process.calls->heap_live, change) + change;
}

/* Processes share the entry for unknown places, so each also keeps its own part of that. */
static int64_t change_own_live(struct shm_call *entry, int64_t change)
{
    if (entry - process.calls->entries >= CALL_COUNT)
        return change_live(entry, change);
    if (live_heap_owner)
        process.calls->heap_owners[live_heap_owner - 1].live_without_place += change;
    return change_live(&process.calls->entries[CALL_malloc], change);
}

static void release_owner(uint32_t index, pid_t pid)
{
    struct shm_calls *calls = process.calls;
    struct shm_heap_owner *owner = &calls->heap_owners[index];
    if (!atomic_compare_exchange_strong(&owner->pid, &pid, BEING_CHANGED))
        return;
    for (uint32_t i = owner->first_call, count = calls_entry_count(calls); i < count; i++)
        if (calls->entries[i].live && what_detail(calls->entries[i].what) == index + 1)
            change_live(&calls->entries[i], -calls->entries[i].live);
    change_live(&calls->entries[CALL_malloc], -atomic_exchange(&owner->live_without_place, 0));
    owner->pid = 0;
}

/* A zombie, or a process that has called exec, still has its pid but not its memory. */
static bool has_lost_its_memory(const struct shm_heap_owner *owner, pid_t pid)
{
    uint64_t token = 0;
    struct iovec to = {&token, sizeof token}, from = {(void *)owner->token_address, sizeof token};
    if (process_vm_readv(pid, &to, 1, &from, 1, 0) == sizeof token)
        return token != process.shm->token;
    return errno == ESRCH || errno == EFAULT ||
           (syscall(SYS_tgkill, pid, pid, 0) != 0 && errno == ESRCH);
}

/* A process can be killed at any time, so it is the others that take its blocks off the heap. */
static void release_ended_owners(void)
{
    uint32_t count = MIN(process.calls->heap_owners_used, SHM_HEAP_OWNERS);
    for (uint32_t index = 0; index < count; index++) {
        const struct shm_heap_owner *owner = &process.calls->heap_owners[index];
        pid_t pid = owner->pid;
        if (pid > 0 && index + 1 != live_heap_owner &&
            (pid == process.pid || has_lost_its_memory(owner, pid)))
            release_owner(index, pid);
    }
}

void live_heap_start_process(void)
{
    if (!(process.shm->call_groups & 1 << CALLS_HEAP))
        return;
    if (follows_any)
        memset(addresses, 0, sizeof addresses);
    follows_any = false;
    live_heap_owner = 0;
    release_ended_owners();
    struct shm_calls *calls = process.calls;
    for (uint32_t index = 0; index < SHM_HEAP_OWNERS && !live_heap_owner; index++) {
        struct shm_heap_owner *owner = &calls->heap_owners[index];
        if (!atomic_compare_exchange_strong(&owner->pid, &(int32_t){0}, BEING_CHANGED))
            continue;
        owner->first_call = calls_entry_count(calls);
        owner->token_address = (uintptr_t)&process.shm->token;
        owner->pid = process.pid;
        live_heap_owner = index + 1;
        for (uint32_t used = calls->heap_owners_used; used <= index;)
            atomic_compare_exchange_weak(&calls->heap_owners_used, &used, index + 1);
    }
}

static void note_growth(int64_t live, int64_t growth)
{
    struct shm *shm = process.shm;
    if (live <= atomic_load(&shm->heap_peak))
        return;
    if (process.calls->heap_owners_used > 1 && (bytes_until_sweep -= growth) < 0 &&
        !sampler_is_withdrawn()) {
        bytes_until_sweep = live / PEAK_PRECISION;
        release_ended_owners();
        live = process.calls->heap_live;
    }
    if (live > atomic_load(&shm->heap_peak)) {
        atomic_store(&shm->heap_peak, live);
        atomic_fetch_add(&process.calls->heap_peak_number, 1);
    }
}

static bool put_in(size_t set, const void *block, struct followed_block followed)
{
    for (int way = 0; way < WAYS; way++)
        if (!addresses[set][way] && atomic_compare_exchange_strong(
                                        &addresses[set][way], &(uintptr_t){0}, (uintptr_t)block)) {
            blocks[set][way] = followed;
            note_growth(change_own_live(followed.entry, followed.weight), followed.weight);
            return true;
        }
    return false;
}

void live_heap_put_back(const void *block, struct followed_block followed)
{
    follows_any = true;
    if (put_in(set_of(block, false), block, followed))
        return;
    has_spilled[set_of(block, false)] = true;
    if (!put_in(set_of(block, true), block, followed))
        process.shm->notices[NOTICE_HEAP_BLOCKS] = true;
}

void live_heap_add(struct thread *thread, struct shm_call *entry, const void *block, size_t size)
{
    int64_t live = atomic_load_explicit(&process.calls->heap_live, memory_order_relaxed);
    int64_t interval = MAX(live / FOLLOWED_BLOCKS, LEAST_INTERVAL);
    if ((int64_t)size >= interval) {
        live_heap_put_back(block, (struct followed_block){entry, (int64_t)size});
    } else if ((thread->bytes_until_tracked -= (int64_t)size) < 0) {
        /* Varied, so that a repeating pattern of sizes does not alias. */
        uint64_t luck = (uint64_t)clock_ns(CLOCK_MONOTONIC) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
        thread->bytes_until_tracked += interval / 2 + (int64_t)(luck % interval);
        live_heap_put_back(block, (struct followed_block){entry, interval});
    }
}

static inline struct followed_block take_from(size_t set, const void *block)
{
    for (int way = 0; way < WAYS; way++)
        if (atomic_load_explicit(&addresses[set][way], memory_order_relaxed) == (uintptr_t)block) {
            struct followed_block followed = blocks[set][way];
            atomic_store(&addresses[set][way], 0);
            change_own_live(followed.entry, -followed.weight);
            return followed;
        }
    return (struct followed_block){0};
}

struct followed_block live_heap_remove(const void *block)
{
    size_t set = set_of(block, false);
    struct followed_block followed = take_from(set, block);
    return followed.entry || !has_spilled[set] ? followed : take_from(set_of(block, true), block);
}
