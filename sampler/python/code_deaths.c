/* Runs in the signal handler: calls nothing. */
#include "sampler/python/code_deaths.h"

#include "sampler/core/process.h"

enum { TYPE_IS_ON_HEAP = 1 << 9, WORDS_FROM_NAME_TO_DESTRUCTOR = 3 };

typedef void destructor(void *object);

static destructor *_Atomic pythons_destructor;

static void count_death(void *code)
{
    atomic_fetch_add(&process.python_memo.code_deaths, 1);
    atomic_load (&pythons_destructor)(code);
}

void python_watch_code_deaths(void)
{
    struct python_memo *memo = &process.python_memo;
    uintptr_t type = atomic_load_explicit(&memo->code_type, memory_order_relaxed);
    if (!type || memo->watching_has_begun)
        return;
    const struct python_layout *layout =
        python_layout_of(process.python.minor, process.python.is_free_threaded);
    /* A class of the program's can have the same name. */
    if (*(const unsigned long *)(type + layout->type_flags) & TYPE_IS_ON_HEAP ||
        atomic_exchange(&memo->watching_has_begun, true))
        return;
    destructor *_Atomic *slot =
        (destructor * _Atomic *)(type + layout->type_name) + WORDS_FROM_NAME_TO_DESTRUCTOR;
    if (*slot != count_death)
        pythons_destructor = *slot;
    *slot = count_death;
    atomic_fetch_add(&memo->code_deaths, 1);
    memo->are_deaths_counted = true;
}
