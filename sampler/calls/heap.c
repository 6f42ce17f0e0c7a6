/* Wrappers for -g heap. Calls and bytes are exact; live_heap.h follows what is live. */
#include "base/libraries.h"
#include "sampler/calls/live_heap.h"
#include "sampler/calls/wrappers.h"

enum { NO = -1 };

/* Positions of arguments. The bytes asked for are `size`, times `count` if there is one. */
static const struct heap_shape {
    signed char size, count;
    bool gives_back_first;
    bool stores_in_first; /* and returns an error number */
} shapes[] = {
#define SHAPE(name, ...) [CALL_##name - CALL_malloc] = {__VA_ARGS__},
    SHAPE(malloc, 0, NO, false, false) SHAPE(calloc, 1, 0, false, false)
        SHAPE(realloc, 1, NO, true, false) SHAPE(reallocarray, 2, 1, true, false)
            SHAPE(free, NO, NO, true, false) SHAPE(memalign, 1, NO, false, false)
                SHAPE(aligned_alloc, 1, NO, false, false) SHAPE(posix_memalign, 2, NO, false, true)
                    SHAPE(valloc, 0, NO, false, false) SHAPE(pvalloc, 0, NO, false, false)
                        SHAPE(new, 0, NO, false, false) SHAPE(delete, NO, NO, true, false)};

CALLS_ORIGINALS_OF(HEAP) static long pass_on(const struct wrapped_call *call)
{
    long result = call_with_six_words(call->binding->original, call->registers);
    KEEP_FRAME();
    return result;
}

static size_t bytes_asked(const struct heap_shape *shape, const long *a)
{
    size_t bytes = shape->size == NO ? 0 : a[shape->size];
    bool overflows =
        shape->count != NO && __builtin_mul_overflow(bytes, (size_t)a[shape->count], &bytes);
    return overflows ? SIZE_MAX : bytes;
}

/* An allocator may build one of its functions on another, as calloc on malloc. Only the outer call
 * is the program's. */
static struct shm_call *count_if_outermost(struct thread *thread, const struct wrapped_call *call)
{
    struct call_path path = call_path_of(thread, &call->caller, INSIDE(HEAP));
    return path.inside & INSIDE(HEAP)
               ? NULL
               : call_count(thread, &path, call->binding->function->id, live_heap_owner);
}

static long wrap(struct wrapped_call *call)
{
    const struct heap_shape *shape = &shapes[call->binding->function->id - CALL_malloc];
    const long *a = call->registers;
    const void *old = shape->gives_back_first ? (const void *)a[0] : NULL;
    struct thread *thread = old || shape->size != NO ? counting_thread() : NULL;
    struct shm_call *entry = thread ? count_if_outermost(thread, call) : NULL;
    struct followed_block followed = old ? live_heap_remove(old) : (struct followed_block){0};
    if (entry)
        thread->open_calls[FAMILY_HEAP] = call->caller.sp;
    long result = pass_on(call);
    if (entry)
        thread->open_calls[FAMILY_HEAP] = 0;
    if (shape->size == NO)
        return result;

    const void *block = !shape->stores_in_first ? (const void *)result
                        : (int)result           ? NULL
                                                : *(void **)a[0];
    size_t bytes = bytes_asked(shape, a);
    if (!block && bytes && followed.entry)
        live_heap_put_back(old, followed);
    if (block && entry) {
        call_add(entry, &entry->bytes, (int64_t)bytes);
        live_heap_add(thread, entry, block, bytes);
    }
    return result;
}

enum { COMMON_NAME, OWN_NAME };

/* The C++ runtimes' operators only call malloc and free, which are counted in their place. */
static bool is_an_allocators(struct binding *binding, const struct definer *definer)
{
    if (binding->function->variant == OWN_NAME)
        return !library_is(definer->map->l_name, CXX_RUNTIMES);
    return definer->precedes_libc || dynamic_symbols_find(&definer->symbols, "malloc");
}

#define ROW(name) {.symbol = #name, .id = CALL_##name},
#define ALIAS(alias, name) {.symbol = #alias, .id = CALL_##name},
#define OWN(alias, name) {.symbol = #alias, .id = CALL_##name, .variant = OWN_NAME},
#define BASIC_FOUR(KIND, prefix) \
    KIND(prefix##malloc, malloc) \
    KIND(prefix##calloc, calloc) KIND(prefix##realloc, realloc) KIND(prefix##free, free)
/* Plain, nothrow, aligned, and both. */
#define FORMS(start, name)           \
    OWN(start, name)                 \
    OWN(start##RKSt9nothrow_t, name) \
    OWN(start##St11align_val_t, name) OWN(start##St11align_val_tRKSt9nothrow_t, name)
#define SIZED_FORMS(start) OWN(start##m, delete) OWN(start##mSt11align_val_t, delete)

/* clang-format off */
static const struct wrapped_function functions[] = {
    HEAP_CALLS(ROW)
    ALIAS(cfree, free) ALIAS(free_sized, free) ALIAS(free_aligned_sized, free)
    BASIC_FOUR(ALIAS, __libc_) ALIAS(__libc_memalign, memalign) ALIAS(__libc_valloc, valloc)
    ALIAS(__libc_pvalloc, pvalloc)
    FORMS(_Znwm, new) FORMS(_Znam, new)
    FORMS(_ZdlPv, delete) FORMS(_ZdaPv, delete) SIZED_FORMS(_ZdlPv) SIZED_FORMS(_ZdaPv)
    /* jemalloc, tcmalloc, mimalloc and TBB. */
    ALIAS(mallocx, malloc) ALIAS(rallocx, realloc) ALIAS(dallocx, free) ALIAS(sdallocx, free)
    BASIC_FOUR(OWN, tc_) BASIC_FOUR(OWN, mi_) BASIC_FOUR(OWN, scalable_)
    {0}};
/* clang-format on */

const struct wrapper_family heap_family = {functions, wrap, CALLS_HEAP, is_an_allocators};
