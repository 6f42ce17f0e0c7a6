#include "sampler/core/withdrawal.h"

#include <sched.h>

#include "sampler/core/triggers.h"
#include "sampler/signals/signal_view.h"

_Atomic enum withdrawal withdrawal;

bool withdraw_from_thread(enum restriction restriction)
{
    struct thread *thread = this_thread;
    if (thread && sampler_is_at_work()) {
        triggers_pause(thread);
        mask_make_real();
        thread->parked_slot = thread->slot;
        thread->slot = NULL;
    }
    atomic_compare_exchange_strong(&withdrawal, &(enum withdrawal){WITHDRAWN_NOWHERE},
                                   WITHDRAWN_FROM_SOME);
    if (!thread || (thread->restrictions & restriction))
        return false;
    thread->restrictions |= restriction;
    return true;
}

void return_to_thread(enum restriction restriction)
{
    struct thread *thread = this_thread;
    if (!thread || !(thread->restrictions & restriction))
        return;
    thread->restrictions &= ~restriction;
    if (sampler_is_at_work()) {
        thread->slot = thread->parked_slot;
        mask_make_virtual();
    }
}

static bool is_sampled_sibling(struct thread *thread)
{
    return thread && thread != this_thread && thread_is_alive(thread) && thread->slot;
}

/* The others cannot be asked to do anything, so they keep their view of signals. */
void withdraw_from_process(void)
{
    atomic_store(&withdrawal, WITHDRAWN_FROM_ALL);
    for (uint32_t i = 0; i < thread_pool_size(); i++) {
        struct thread *thread = thread_pool_entry(i);
        if (!is_sampled_sibling(thread))
            continue;
        while (atomic_load(&thread->takes_sample))
            sched_yield();
        thread->was_paused_for_all = !thread->paused;
        triggers_pause(thread);
    }
}

void return_to_process(void)
{
    atomic_store(&withdrawal, WITHDRAWN_FROM_SOME);
    for (uint32_t i = 0; i < thread_pool_size(); i++) {
        struct thread *thread = thread_pool_entry(i);
        if (is_sampled_sibling(thread) && thread->was_paused_for_all)
            triggers_resume(thread);
    }
}
