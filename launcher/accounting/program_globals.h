#pragma once

#include <jansson.h>

#include "shm/regions.h"

/* Adds the globals that the program has set to the run's `meta`, as text. Keys of --meta stay. */
void program_globals_add(const struct shm_regions *regions, json_t *meta);
