/* The hook for syscall(), which leads to the same care as the functions' own. */
#include <limits.h>
#include <stdarg.h>

#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/calls/files.h"
#include "sampler/hooks/hooks.h"
#include "sampler/hooks/waits.h"

/* The last word may be a variable of the caller's. A named parameter could be written back there.
 */
static long call_with_care(long number, ...)
{
    struct waiting_call call = {.wait = wait_of_system_call(number), .number = number};
    va_list given;
    va_start(given, number);
    TABLE_EACH (word, call.words)
        *word = va_arg(given, long);
    va_end(given);
    const long *word = call.words;
    if (call.wait)
        return wait_undisturbed(&call);
    if (number == SYS_mlockall)
        return hook_mlockall((int)word[0]);
    return restriction_call(number, word[0], word[1], word[2], word[3], word[4]);
}

/* For -g io, which must not take a descriptor's next file for its last. */
static void note_closing(long number, long first)
{
    bool may_close_others = number == SYS_dup3 || number == SYS_close_range;
#ifdef SYS_dup2
    may_close_others |= number == SYS_dup2;
#endif
    if (may_close_others)
        file_forget_descriptors(0, UINT_MAX);
    else if (number == SYS_close)
        file_forget_descriptors(first, first);
}

/* Some of the others return twice, or on another stack. */
struct detour detour_syscall(long number, long first)
{
    note_closing(number, first);
    bool needs_care = number == SYS_prctl || number == SYS_seccomp || number == SYS_mlockall ||
                      wait_of_system_call(number);
    return (struct detour){needs_care ? (void *)call_with_care : (void *)real.syscall, 0};
}
