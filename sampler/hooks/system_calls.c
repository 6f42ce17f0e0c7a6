/* The hook for syscall(), which leads to the same care as the functions' own. */
#include "format/system_calls.h"
#include "sampler/hooks/hooks.h"
#include "sampler/hooks/waits.h"

static __attribute__((noinline)) long wait_in(long number, long a0, long a1, long a2, long a3,
                                              long a4, long a5)
{
    return wait_undisturbed(&(struct waiting_call){
        .wait = wait_of_system_call(number), .number = number, .words = {a0, a1, a2, a3, a4, a5}});
}

/* Others are tail calls: some return twice, or on another stack. */
long hook_syscall(long number, long a0, long a1, long a2, long a3, long a4, long a5)
{
    if (number == SYS_prctl || number == SYS_seccomp)
        return restriction_call(number, a0, a1, a2, a3, a4);
    if (number == SYS_mlockall)
        return hook_mlockall((int)a0);
    if (wait_of_system_call(number))
        return wait_in(number, a0, a1, a2, a3, a4, a5);
    return real.syscall(number, a0, a1, a2, a3, a4, a5);
}
