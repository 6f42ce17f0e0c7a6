#include "launcher/cli/large_stack.h"

#include <ucontext.h>

enum { STACK_BYTES = 1 << 20 };

void call_on_large_stack(void (*function)(void))
{
    static _Alignas(64) char stack[STACK_BYTES];
    static ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, function, 0);
    swapcontext(&caller, &callee);
}
