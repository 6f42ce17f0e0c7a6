/* A sampled thread: its alternate stack, its timer and its slot in shared memory. Nothing runs
 * when a thread ends, so it is sampled through its destructors; a later thread inherits its
 * memory, and the launcher frees its slot. */
#pragma once

#include "sampler/calls/call_families.h"
#include "sampler/core/process.h"
#include "shm/sampling_rate.h"
#include "unwind/region_part.h"

enum { THREAD_STACK_BYTES = 256 * 1024, NO_TIMER = -1 };

struct timeline_writer {
    struct shm_chunk *chunk;
    bool is_busy;
    int64_t held_ns; /* a sample that came while it was busy; or 0 */
    uint32_t held_node;
};

/* Lies right above its alternate stack. */
struct thread {
    _Atomic pid_t tid; /* 0 while the thread is being started */
    pid_t pid;
    int timer;
    bool paused;
    struct shm_thread *slot;

    /* See withdrawal.h. */
    unsigned restrictions;
    struct shm_thread *parked_slot;
    bool was_paused_for_all;
    _Atomic bool takes_sample;

    /* What the new thread is to run, and the creator's view of the sample signal. */
    void (*routine)(void);
    void *argument;
    bool inherits_block;

    /* See hooks/sending.c. */
    pthread_t descriptor;
    _Atomic bool is_owed_signal;
    int owed_code;
    union sigval owed_value;

    const struct region_part *volatile region_part;
    uint64_t opened_regions;
    struct path_cache *paths; /* NULL until its first wrapped call */
    /* The stack pointer of each family's latest call, until that returns. A jump leaves it set. */
    uintptr_t open_calls[FAMILY_COUNT];
    uint32_t open_bar; /* 1 + the code of the call whose bar on the timeline has begun; or 0 */
    int64_t openmp_wait_ns;
    int64_t openmp_task_ns; /* only with -g omp */
    unsigned brief_yields;  /* in a row */
    int64_t bytes_until_tracked;
    struct region_state *regions; /* NULL until its first region */
    struct timeline_writer timeline;
    stack_t program_stack; /* the alternate stack that the program believes it has */

    /* The handler's own. The thread's stack is proven readable from stack_low to stack_top. */
    uintptr_t stack_low;
    uintptr_t stack_top;
    int64_t user_ns;
    int64_t kernel_ns;
    int64_t cpu_ns; /* since the slot's start, without stalls */
    int64_t switches;
    int64_t weighed_user_ns;
    int64_t user_due_ns;
    int64_t calm_since_ns; /* its user time when it last had kernel time */
    int64_t missed_kernel_ns;
    int64_t next_putting_off_ns;
    int64_t skipped_ns;     /* the ticks that its timer is set to leave out */
    int64_t unweighed_ns;   /* those that it has left out, which the next tick stands for */
    int64_t last_sample_ns; /* of the perf clock */
    int64_t last_period_ns;
    bool ticks_are_put_off;
    bool has_sample_since_tick;
    int64_t resting_until_ns;
    int64_t last_took_ns;
    int64_t own_time_ns; /* that samples took, and that has not been charged to prun yet */
    uint64_t random;
    uint64_t carried[METRIC_COUNT];
    uintptr_t python_state; /* see python_chain_of() */
    struct walker walker;
    struct stack stack;
    struct tree_path path;
    uintptr_t stack_pointers[MAX_STACK_DEPTH]; /* only where there is a Python */
};

extern THREAD_LOCAL struct thread *this_thread;

/* The clocks' samples wait for user mode. A hardware counter's may come a little late. */
static inline bool samples_can_interrupt(void)
{
    return process.counter_count != 0;
}

static inline int64_t thread_period_ns(const struct thread *thread)
{
    return period_of_thread(process.shm->first_period_ns, process.shm->period_ns,
                            (int64_t)thread->slot->tally.ticked_cpu_ns);
}

static inline bool thread_is_recording(const struct thread *thread)
{
    return recording_is_on(atomic_load_explicit(&thread->slot->recording, memory_order_relaxed));
}

/* An OpenMP worker is inside the annotated regions of the thread that it works for. */
static inline uint32_t thread_inherited_region(const struct thread *thread)
{
    const struct region_part *part = thread->region_part;
    return part ? part->annotated_path : 0;
}

static inline uint32_t thread_region(const struct thread *thread)
{
    uint32_t own = atomic_load_explicit(&thread->slot->region, memory_order_relaxed);
    return own ? own : thread_inherited_region(thread);
}

static inline char *thread_stack_base(const struct thread *thread)
{
    return (char *)thread - THREAD_STACK_BYTES;
}

static inline bool thread_stack_holds(const struct thread *thread, uintptr_t address)
{
    return address - (uintptr_t)thread_stack_base(thread) < THREAD_STACK_BYTES;
}

/* The program's stacks, and alternate stacks that it installed behind libc's back, may be too small
 * for the unwinder. All signals must be blocked. */
static inline void thread_call_on_own_stack(struct thread *thread, void (*function)(void *, void *),
                                            void *first, void *second)
{
    if (thread_stack_holds(thread, (uintptr_t)__builtin_frame_address(0)))
        function(first, second);
    else
        arch_call_on_stack(thread, function, first, second);
}

/* The part of its stack above `sp` that can be read directly. */
static inline struct window thread_stack_window(const struct thread *thread, uintptr_t sp)
{
    /* Below the stack pointer, a runtime may have put guard pages since the proof. */
    bool is_inside = sp < thread->stack_top && sp > thread->stack_low + RED_ZONE_BYTES;
    return window_in_place(is_inside ? sp - RED_ZONE_BYTES : thread->stack_low, thread->stack_top);
}

/* Memory for a thread that is about to be created; NULL if there is none. */
struct thread *thread_reserve(void);
void thread_release(struct thread *thread);

/* All such memory. An entry may be NULL, or belong to a thread that has ended. */
uint32_t thread_pool_size(void);
struct thread *thread_pool_entry(uint32_t index);
bool thread_is_alive(const struct thread *thread);

/* These run on the thread itself. */
void thread_start(struct thread *thread, uintptr_t stack_top);
void thread_start_first(uintptr_t stack_top);
void thread_restart_after_fork(void);
void thread_set_program(uint32_t module);
void thread_add_flag(enum slot_flag flag);
