/* Runs in the signal handler: makes a system call, and reads through `struct python_reader`. */
#pragma once

#include "sampler/core/thread.h"

/* Call at each sample. It notes the thread's name at the first ones, and then ever more seldom. */
void thread_naming_sample(struct thread *thread);
