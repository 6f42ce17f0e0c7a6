/* Taking one sample. Runs in the signal handler, with every signal blocked. */
#pragma once

#include <signal.h>
#include <ucontext.h>

void sample_take(siginfo_t *info, ucontext_t *context);
