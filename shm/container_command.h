/* Apptainer and Singularity hand the environment to the container's program through a bare exec,
 * where no hook can check it. A loader that misses a library of LD_AUDIT complains on the job's
 * stderr. So prun reads their command line first. Allocates nothing. */
#pragma once

#include <stdbool.h>

bool is_container_runtime(const char *path);

/* Whether the container will have `folder` at the same path. False where that is not certain, as
 * with a folder that only the site's configuration binds. */
bool container_will_see(const char *folder, char *const *arguments, char *const *environment);
