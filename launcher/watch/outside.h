/* Samples a program that the sampler cannot get into, through perf's ring buffer. Each sample
 * carries a copy of the top of the stack; deeper frames are cut. */
#pragma once

#include "launcher/watch/watch.h"

struct outside_process;

/* NULL if the kernel does not allow it. */
struct outside_process *outside_attach(struct watch *watch, pid_t pid);

/* Finds new threads and empties the rings. Once the process has ended, has started another program
 * or has got a sampler, this frees `process` and returns false. */
bool outside_follow(struct watch *watch, struct outside_process *process);
