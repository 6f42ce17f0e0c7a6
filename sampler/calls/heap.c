/* Wrappers for -g heap. Calls and bytes are exact. What is live is followed for every large block
 * and for a sample of the small ones, each of which stands for the bytes since the last. */
#include "base/table.h"
#include "sampler/calls/wrappers.h"

enum {
    SETS = 1 << 13,
    WAYS = 8,
    LEAST_INTERVAL = 16 * 1024,
    /* The interval grows with the heap, so that about this many blocks are followed. */
    FOLLOWED_BLOCKS = 8192,
};

static _Alignas(64) _Atomic uintptr_t addresses[SETS][WAYS];
static struct followed_block {
    struct shm_call *entry;
    int64_t weight;
} blocks[SETS][WAYS];
static bool follows_any;

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*valloc)(size_t);
} original;

static size_t set_of(const void *block)
{
    return ((uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15) >> 40) % SETS;
}

/* An entry notes what it held at the latest peak only when it first changes after that. */
static void change_live(struct followed_block block)
{
    struct shm *shm = process.shm;
    uint32_t peak_number = atomic_load(&process.calls->heap_peak_number);
    int64_t before = atomic_fetch_add(&block.entry->live, block.weight);
    if (block.entry->peak_number != peak_number) {
        block.entry->live_at_peak = before;
        block.entry->peak_number = peak_number;
    }
    int64_t live = atomic_fetch_add(&process.calls->heap_live, block.weight) + block.weight;
    if (live > atomic_load(&shm->heap_peak)) {
        atomic_store(&shm->heap_peak, live);
        atomic_fetch_add(&process.calls->heap_peak_number, 1);
    }
}

static void follow(const void *block, struct followed_block followed)
{
    size_t set = set_of(block);
    follows_any = true;
    for (int way = 0; way < WAYS; way++) {
        uintptr_t none = 0;
        if (atomic_compare_exchange_strong(&addresses[set][way], &none, (uintptr_t)block)) {
            blocks[set][way] = followed;
            change_live(followed);
            return;
        }
    }
}

/* Before the block is given back, since another thread can get its address at once. */
static struct followed_block unfollow(const void *block)
{
    size_t set = set_of(block);
    for (int way = 0; block && way < WAYS; way++)
        if (atomic_load_explicit(&addresses[set][way], memory_order_relaxed) == (uintptr_t)block) {
            struct followed_block followed = blocks[set][way];
            atomic_store(&addresses[set][way], 0);
            change_live((struct followed_block){followed.entry, -followed.weight});
            return followed;
        }
    return (struct followed_block){0};
}

struct heap_call {
    struct call_path path;
    struct thread *thread; /* NULL if the call is not counted */
};

/* An allocator may build one of its functions on another, as calloc on malloc. Only the outer call
 * is the program's. */
static struct heap_call enter(struct frame caller)
{
    struct thread *thread = counting_thread();
    struct call_path path =
        thread ? call_path_of(thread, &caller, INSIDE(HEAP)) : (struct call_path){0};
    if (!thread || path.inside & INSIDE(HEAP))
        return (struct heap_call){0};
    thread->open_calls[FAMILY_HEAP] = caller.sp;
    return (struct heap_call){path, thread};
}

#define ENTER() enter((struct frame)ARCH_CALLER_FRAME())

static void *count_allocation(enum call_id id, const struct heap_call *call, size_t size,
                              void *block)
{
    struct thread *thread = call->thread;
    if (!thread)
        return block;
    thread->open_calls[FAMILY_HEAP] = 0;
    struct shm_call *entry = call_count(thread, &call->path, id, 0);
    call_add_result(entry, 0, block ? size : 0);
    if (!entry)
        return block;
    int64_t live = atomic_load_explicit(&process.calls->heap_live, memory_order_relaxed);
    int64_t interval = MAX(live / FOLLOWED_BLOCKS, LEAST_INTERVAL);
    if (block && (int64_t)size >= interval) {
        follow(block, (struct followed_block){entry, (int64_t)size});
    } else if (block && (thread->bytes_until_tracked -= (int64_t)size) < 0) {
        /* Varied, so that a repeating pattern of sizes does not alias. */
        uint64_t luck = (uint64_t)clock_ns(CLOCK_MONOTONIC) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
        thread->bytes_until_tracked += interval / 2 + (int64_t)(luck % interval);
        follow(block, (struct followed_block){entry, interval});
    }
    return block;
}

CALLS_ORIGINALS_OF(HEAP) static void *wrap_malloc(size_t size)
{
    struct heap_call call = ENTER();
    void *result = count_allocation(CALL_malloc, &call, size, original.malloc(size));
    KEEP_FRAME();
    return result;
}

CALLS_ORIGINALS_OF(HEAP) static void *wrap_calloc(size_t count, size_t size)
{
    struct heap_call call = ENTER();
    void *result = count_allocation(CALL_calloc, &call, count * size, original.calloc(count, size));
    KEEP_FRAME();
    return result;
}

CALLS_ORIGINALS_OF(HEAP) static void *wrap_realloc(void *old, size_t size)
{
    struct heap_call call = ENTER();
    struct followed_block followed = unfollow(old);
    void *block = original.realloc(old, size);
    if (!block && size && followed.entry)
        follow(old, followed);
    void *result = count_allocation(CALL_realloc, &call, size, block);
    KEEP_FRAME();
    return result;
}

CALLS_ORIGINALS_OF(HEAP) static void wrap_free(void *block)
{
    struct heap_call call = ENTER();
    unfollow(block);
    original.free(block);
    if (!call.thread)
        return;
    call.thread->open_calls[FAMILY_HEAP] = 0;
    if (block)
        call_count(call.thread, &call.path, CALL_free, 0);
}

CALLS_ORIGINALS_OF(HEAP) static void *wrap_memalign(size_t alignment, size_t size)
{
    struct heap_call call = ENTER();
    void *result = count_allocation(CALL_memalign, &call, size, original.memalign(alignment, size));
    KEEP_FRAME();
    return result;
}

CALLS_ORIGINALS_OF(HEAP) static void *wrap_aligned_alloc(size_t alignment, size_t size)
{
    struct heap_call call = ENTER();
    void *result =
        count_allocation(CALL_aligned_alloc, &call, size, original.aligned_alloc(alignment, size));
    KEEP_FRAME();
    return result;
}

CALLS_ORIGINALS_OF(HEAP) static int wrap_posix_memalign(void **block, size_t alignment, size_t size)
{
    struct heap_call call = ENTER();
    int error = original.posix_memalign(block, alignment, size);
    count_allocation(CALL_posix_memalign, &call, size, error ? NULL : *block);
    return error;
}

CALLS_ORIGINALS_OF(HEAP) static void *wrap_valloc(size_t size)
{
    struct heap_call call = ENTER();
    void *result = count_allocation(CALL_valloc, &call, size, original.valloc(size));
    KEEP_FRAME();
    return result;
}

/* The blocks that a child inherits stay its parent's. */
void heap_after_fork(void)
{
    if (follows_any)
        memset(addresses, 0, sizeof addresses);
    follows_any = false;
}

#define ROW(name) {#name, (void *)wrap_##name, (void **)&original.name, CALLS_HEAP, false},
const struct wrapper heap_wrappers[] = {HEAP_CALLS(ROW){0}};
