#include "sampler/core/own_pointers.h"

#include "base/system_calls.h"
#include "sampler/core/withdrawal.h"

/* Most such pointers lead to a caller's frame, which spares the system call. */
static bool is_in_callers_frame(uintptr_t start, size_t size)
{
    const struct thread *thread = this_thread;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    return thread && frame >= thread->stack_low && start >= frame && start < thread->stack_top &&
           size <= thread->stack_top - start;
}

bool own_pointer_is_readable(const void *pointer, size_t size)
{
    uintptr_t start = (uintptr_t)pointer, end = start + size;
    if (is_in_callers_frame(start, size) || sampler_is_withdrawn())
        return true;
    if (end < start)
        return false;
    for (uintptr_t page = start / SMALLEST_PAGE * SMALLEST_PAGE; page < end; page += SMALLEST_PAGE)
        if (!own_page_is_readable(page))
            return false;
    return true;
}

static bool word_is_writable(char *word)
{
    return syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, word, sizeof(uint64_t)) == 0;
}

bool own_pointer_is_writable(void *pointer, size_t size)
{
    return is_in_callers_frame((uintptr_t)pointer, size) || sampler_is_withdrawn() ||
           (word_is_writable(pointer) &&
            word_is_writable((char *)pointer + size - sizeof(uint64_t)));
}
