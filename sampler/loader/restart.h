/* Starts the program again with the sampler preloaded, before any of its code has run. The guard
 * uses this too, so it calls only what glibc has had since 2.17. */
#pragma once

#include "shm/injection.h"

/* Of the loader's interface to auditors. Older headers say 1, which aarch64 no longer accepts. */
enum { AUDIT_VERSION = 2 };

/* Returns only if that fails. */
void restart_with_preload(struct injection injection, char *const *arguments);

/* Before glibc 2.35, an auditor slows down or breaks many programs. There this restarts the
 * program, or returns false if it cannot. */
bool loader_allows_auditing(char *const *arguments);
