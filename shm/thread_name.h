/* A thread's name in its slot. The thread notes it at some of its samples, and the recorder at some
 * of its looks, so one that only computes has it as well as one that only waits.
 * Runs in the signal handler: calls only string functions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { KERNEL_NAME_BYTES = 16, THREAD_NAME_BYTES = 128 };

struct shm_thread_name {
    char at_exec[KERNEL_NAME_BYTES]; /* what the kernel calls a thread that nobody has named */
    char text[THREAD_NAME_BYTES];
    bool is_pythons; /* which the kernel has only from 3.14, and cut short */
    uint32_t samples;
    uint32_t due_sample;
};

/* Two writers can mix their bytes only at a renaming, and the next one mends that. */
static inline void thread_name_note(struct shm_thread_name *name, const char *text, bool is_pythons)
{
    if (name->is_pythons && !is_pythons)
        return;
    name->is_pythons = is_pythons;
    size_t length = strnlen(text, sizeof name->text - 1);
    name->text[length] = '\0';
    memcpy(name->text, text, length);
}
