/* Copies the exact counts of -g into a profile. */
#pragma once

#include "format/profile.h"
#include "shm/layout.h"

/* After the profile's modules. `main_id` is the main thread's id. */
void call_counts_copy(const struct shm *shm, uint32_t main_id, struct profile *profile);
