/* Taking one sample. Runs in the signal handler, with every signal blocked. */
#pragma once

/* Takes a siginfo_t and a ucontext_t. */
void sample_take(void *signal_info, void *context);
