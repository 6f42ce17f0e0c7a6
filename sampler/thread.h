/* A sampled thread: its alternate stack, its timer and its slot in shared memory. Nothing runs
 * when a thread ends, so it is sampled through its destructors; a later thread inherits its
 * memory, and the launcher frees its slot. */
#pragma once

#include "sampler/process.h"

enum { THREAD_STACK_BYTES = 256 * 1024, NO_TIMER = -1 };

/* Lies right above its alternate stack. */
struct thread {
    _Atomic pid_t tid; /* 0 while the thread is being started */
    pid_t pid;
    int timer;
    bool paused;
    struct shm_thread *slot;

    /* What the new thread is to run, and the creator's view of the sample signal. */
    void (*routine)(void);
    void *argument;
    bool inherits_block;

    _Atomic bool is_owed_signal; /* see hook_pthread_kill() */
    stack_t program_stack;       /* the alternate stack that the program believes it has */

    /* The handler's own. The thread's stack is proven readable from stack_low to stack_top. */
    uintptr_t stack_low;
    uintptr_t stack_top;
    int64_t user_ns;
    int64_t kernel_ns;
    int64_t weighed_user_ns;
    int64_t user_due_ns;
    int64_t resting_until_ns;
    bool was_slow;
    uint64_t random;
    uint64_t carried[METRIC_COUNT];
    struct walker walker;
    struct stack stack;
    struct tree_path path;
};

extern THREAD_LOCAL struct thread *this_thread;

static inline char *thread_stack_base(const struct thread *thread)
{
    return (char *)thread - THREAD_STACK_BYTES;
}

static inline bool thread_stack_holds(const struct thread *thread, uintptr_t address)
{
    return address - (uintptr_t)thread_stack_base(thread) < THREAD_STACK_BYTES;
}

/* Memory for a thread that is about to be created; NULL if there is none. */
struct thread *thread_reserve(void);
void thread_release(struct thread *thread);

/* These run on the thread itself. */
void thread_start(struct thread *thread, uintptr_t stack_top);
void thread_start_first(uintptr_t stack_top);
void thread_restart_after_fork(void);
void thread_set_program(uint32_t module);
void thread_add_flag(enum slot_flag flag);
