/* Finds the process's CPython among the modules that it loads. */
#pragma once

#include <link.h>

#include "sampler/core/thread.h"
#include "unwind/python/frames.h"

/* The first that holds an interpreter counts: the loader binds to it, whatever comes later. */
void python_notice_module(const struct link_map *map);
/* The code from `start` to `end` is being unloaded. Safe in the signal handler. */
void python_forget_code(uintptr_t start, uintptr_t end);

/* A function that the interpreter exports. NULL if it has none such, or prun does not know it. */
void *python_symbol(const char *name);

/* The calling thread's frames. False if there is no interpreter that prun knows. */
static inline bool python_own_chain(struct thread *thread, struct python_reader *reader,
                                    struct python_chain *chain)
{
    if (!python_reader_start(reader, &process.python, &process.python_memo, NULL))
        return false;
    reader->stack = thread_stack_window(thread, (uintptr_t)__builtin_frame_address(0));
    *chain = python_chain_of(reader, thread->descriptor, &thread->python_state);
    return true;
}
