/* Hooks that start the sampling of each new thread. */
#include "sampler/hooks/new_threads.h"

#include "base/libraries.h"
#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"
#include "sampler/loader/dynamic_symbols.h"
#include "sampler/signals/signal_view.h"

enum { SMALL_STACK_BYTES = 1 << 20, STACK_COMPENSATION = 2 * STATIC_TLS_ADDED };

static struct thread *reserve(void (*routine)(void), void *argument)
{
    struct thread *thread = sampler_is_at_work() ? thread_reserve() : NULL;
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
        thread->inherits_block = mask_is_virtually_blocked(mask_change(SIG_BLOCK, 0));
    }
    return thread;
}

/* glibc keeps a thread's descriptor at the top of its stack. */
static void *start_posix_thread(void *reserved)
{
    struct thread *thread = reserved;
    thread_start(thread, pthread_self());
    return ((void *(*)(void *))thread->routine)(thread->argument);
}

static int start_c11_thread(void *reserved)
{
    struct thread *thread = reserved;
    thread_start(thread, pthread_self());
    return ((thrd_start_t)thread->routine)(thread->argument);
}

/* Static TLS comes out of the stack, so a small stack gets back what prun's share takes. */
static bool compensate_stack(const pthread_attr_t *asked, const pthread_attr_t *usual,
                             pthread_attr_t *larger)
{
    void *bottom;
    size_t size;
    *larger = asked ? *asked : *usual;
    real.pthread_attr_getstack(larger, &bottom, &size);
    bool program_supplies_stack = (uintptr_t)bottom + size != 0;
    if (!size)
        real.pthread_attr_getstack(usual, &bottom, &size);
    return size && size <= SMALL_STACK_BYTES && !program_supplies_stack &&
           real.pthread_attr_setstacksize(larger, size + STACK_COMPENSATION) == 0;
}

typedef __typeof__(hook_pthread_create) posix_creator;
typedef __typeof__(hook_thrd_create) c11_creator;

static int create_posix_thread(posix_creator *create, pthread_t *id,
                               const pthread_attr_t *attributes, void *(*routine)(void *),
                               void *argument)
{
    struct thread *thread = reserve((void (*)(void))routine, argument);
    if (!thread)
        return create(id, attributes, routine, argument);
    pthread_attr_t usual, larger;
    bool knows_usual = real.pthread_getattr_default_np(&usual) == 0;
    if (knows_usual && compensate_stack(attributes, &usual, &larger))
        attributes = &larger;
    int error = create(id, attributes, start_posix_thread, thread);
    if (knows_usual)
        real.pthread_attr_destroy(&usual);
    if (error)
        thread_release(thread);
    return error;
}

static int create_c11_thread(c11_creator *create, thrd_t *id, thrd_start_t routine, void *argument)
{
    struct thread *thread = reserve((void (*)(void))routine, argument);
    if (!thread)
        return create(id, routine, argument);
    int result = create(id, start_c11_thread, thread);
    if (result != thrd_success)
        thread_release(thread);
    return result;
}

int hook_pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                        void *argument)
{
    return create_posix_thread(real.pthread_create, id, attributes, routine, argument);
}

int hook_thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    return create_c11_thread(real.thrd_create, id, routine, argument);
}

/* glibc has sixteen namespaces, and the first is the program's. */
#define OTHER_NAMESPACES(X) \
    X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)

#define DEFINE_CREATORS(n)                                                             \
    static posix_creator *real_posix_##n;                                              \
    static c11_creator *real_c11_##n;                                                  \
    static int posix_##n(pthread_t *id, const pthread_attr_t *attributes,              \
                         void *(*routine)(void *), void *argument)                     \
    {                                                                                  \
        return create_posix_thread(real_posix_##n, id, attributes, routine, argument); \
    }                                                                                  \
    static int c11_##n(thrd_t *id, thrd_start_t routine, void *argument)               \
    {                                                                                  \
        return create_c11_thread(real_c11_##n, id, routine, argument);                 \
    }
OTHER_NAMESPACES(DEFINE_CREATORS)

#define CREATOR_ROWS(n)                                                            \
    [n] = {{"pthread_create", (void *)posix_##n, (void **)&real_posix_##n, false}, \
           {"thrd_create", (void *)c11_##n, (void **)&real_c11_##n, false}},
static const struct hook creators[][2] = {OTHER_NAMESPACES(CREATOR_ROWS)};

void new_threads_hook_namespace(const struct link_map *map, Lmid_t namespace)
{
    if ((size_t) namespace >= COUNT_OF(creators) || !library_is(map->l_name, LIBC) ||
        !real.pthread_create)
        return;
    struct dynamic_symbols libc = dynamic_symbols_of(map);
    if (!dynamic_symbols_unlock(map, &libc, true))
        return;
    TABLE_EACH (hook, creators[namespace])
        if ((*hook->original = dynamic_symbols_find(&libc, hook->symbol)))
            dynamic_symbols_replace(&libc, hook->symbol, *hook->original, hook->replacement);
    dynamic_symbols_unlock(map, &libc, false);
}
