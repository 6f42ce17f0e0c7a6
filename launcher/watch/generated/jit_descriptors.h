/* Finds each __jit_debug_descriptor of a process. It need not be exported, so the symbol tables of
 * the modules' files are read, once each. */
#pragma once

#include "launcher/watch/generated/allowance.h"

#include <sys/types.h>

/* Fills in the space's descriptors. Only what would recur counts against the allowance. */
void jit_descriptors_find(pid_t pid, struct shm_code_space *space, struct allowance *allowance);
