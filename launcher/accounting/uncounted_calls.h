/* Looks for evidence that -g has missed something. */
#pragma once

#include "format/profile.h"
#include "launcher/accounting/run.h"

/* Call when the program starts: the kernel's account of its I/O cannot be opened once it has ended.
 * Returns a descriptor, or -1. */
int kernel_io_open(const struct run *run, pid_t program);

/* For a run that has ended. Warns, and adds the kernel's counts to the profile's scalars. */
void uncounted_calls_check(const struct run *run, struct profile *profile);
