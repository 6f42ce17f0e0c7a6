#include "sampler/core/thread.h"

#include <errno.h>
#include <pthread.h>

#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/calls/call_paths.h"
#include "sampler/core/own_memory.h"
#include "sampler/core/triggers.h"
#include "sampler/regions/regions.h"
#include "sampler/regions/switches.h"
#include "sampler/signals/signal_view.h"

enum { POOL_SIZE = 2 * SHM_MAX_THREADS, REUSE_ATTEMPTS = 8, RELEASED = -1 };

THREAD_LOCAL struct thread *this_thread;

static struct thread *_Atomic pool[POOL_SIZE];
static _Atomic uint32_t pool_count, pool_cursor;

uint32_t thread_pool_size(void)
{
    return MIN(atomic_load(&pool_count), POOL_SIZE);
}

struct thread *thread_pool_entry(uint32_t index)
{
    return atomic_load(&pool[index]);
}

static bool has_ended(pid_t tid)
{
    return tid == RELEASED ||
           (tid && syscall(SYS_tgkill, process.pid, tid, 0) != 0 && errno == ESRCH);
}

bool thread_is_alive(const struct thread *thread)
{
    return thread->tid && !has_ended(thread->tid);
}

static bool take_if_ended(struct thread *thread)
{
    pid_t tid = atomic_load(&thread->tid);
    if (!has_ended(tid) || !atomic_compare_exchange_strong(&thread->tid, &tid, 0))
        return false;
    triggers_delete_timer(thread);
    return true;
}

static struct thread *map_thread(void)
{
    char *stack = atomic_load(&pool_count) < POOL_SIZE
                      ? own_memory_keep(getpagesize(), THREAD_STACK_BYTES + sizeof(struct thread))
                      : NULL;
    if (!stack)
        return NULL;
    struct thread *thread = (struct thread *)(stack + THREAD_STACK_BYTES);
    thread->timer = NO_TIMER;
    uint32_t index = atomic_fetch_add(&pool_count, 1);
    if (index < POOL_SIZE)
        atomic_store(&pool[index], thread);
    return thread;
}

struct thread *thread_reserve(void)
{
    uint32_t count = thread_pool_size();
    for (uint32_t i = 0; i < MIN(count, REUSE_ATTEMPTS); i++) {
        struct thread *thread = atomic_load(&pool[atomic_fetch_add(&pool_cursor, 1) % count]);
        if (thread && take_if_ended(thread))
            return thread;
    }
    struct thread *thread = map_thread();
    if (!thread)
        atomic_fetch_add(&process.shm->unsampled_threads, 1);
    return thread;
}

void thread_release(struct thread *thread)
{
    atomic_store(&thread->tid, RELEASED);
}

static void enlist(struct thread *thread)
{
    pid_t tid = own_thread_id();
    thread->pid = process.pid;
    thread->timer = NO_TIMER;
    thread->paused = false;
    thread->restrictions = 0;
    thread->descriptor = pthread_self();
    thread->python_state = 0;
    thread->is_owed_signal = false;
    thread->walker.memory.pid = tid;
    thread->resting_until_ns = thread->own_time_ns = 0;
    thread->timeline = (struct timeline_writer){0};
    memset(thread->carried, 0, sizeof thread->carried);
    atomic_store(&thread->tid, tid);

    struct shm_thread *slot = registry_claim_thread(process.shm);
    thread->slot = NULL;
    if (!slot)
        return;
    if (tid == process.pid)
        process.image = slot->id;
    slot->image = process.image;
    slot->pid = process.pid;
    slot->tid = tid;
    slot->program = process.program;
    slot->flags = process.injection.preload ? SLOT_PRELOADED : 0;
    slot->code_map = (uintptr_t)&process.map;
    slot->region_part = (uintptr_t)&thread->region_part;
    slot->python = (uintptr_t)&process.python;
    slot->descriptor = thread->descriptor;
    slot->root_sp = process.root_sp;
    memcpy(slot->name.at_exec, process.name_at_exec, sizeof process.name_at_exec);
    slot->seen_ns = slot->start_ns = clock_ns(CLOCK_MONOTONIC);
    slot->start_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    recording_start_thread(slot);
    triggers_start(thread, slot);
}

void thread_start(struct thread *thread, uintptr_t stack_top)
{
    thread->walker.map = &process.map;
    thread->walker.cache = &process.cache;
    thread->walker.generated = &process.generated;
    thread->walker.root_sp = process.root_sp;
    thread->walker.memory.is_own = true;
    thread->stack_low = (uintptr_t)__builtin_frame_address(0);
    thread->stack_top = stack_top;
    thread->region_part = NULL;
    thread->open_bar = 0;
    call_paths_forget(thread);
    thread->slot = NULL;
    stack_t own = {.ss_sp = thread_stack_base(thread), .ss_size = THREAD_STACK_BYTES};
    if (sigaltstack(&own, &thread->program_stack) != 0)
        thread->program_stack = (stack_t){.ss_flags = SS_DISABLE};
    this_thread = thread;
    enlist(thread);
    regions_start_thread(thread, false);
    mask_start_thread(thread->inherits_block);
}

void thread_start_first(uintptr_t stack_top)
{
    struct thread *thread = thread_reserve();
    if (thread)
        thread_start(thread, stack_top);
}

void thread_restart_after_fork(void)
{
    /* The threads that did not come along have left their memory behind. */
    for (uint32_t i = 0; i < thread_pool_size(); i++)
        if (pool[i] && pool[i] != this_thread)
            thread_release(pool[i]);
    if (this_thread) {
        enlist(this_thread);
        thread_add_flag(SLOT_FORKED);
        if (process.has_python)
            thread_add_flag(SLOT_WORKER);
        regions_start_thread(this_thread, true);
    }
    mask_make_virtual();
}

void thread_set_program(uint32_t module)
{
    process.program = module;
    if (this_thread && this_thread->slot)
        this_thread->slot->program = module;
}

void thread_add_flag(enum slot_flag flag)
{
    if (this_thread && this_thread->slot)
        atomic_fetch_or(&this_thread->slot->flags, flag);
}
