/* Fits the injection to the program that is about to start, so that no loader ever gets a library
 * that it cannot load. Allocates nothing, because the sampler uses it between vfork and exec. */
#pragma once

#include "shm/injection.h"

/* The arguments of execveat. */
struct exec_call {
    int folder;
    const char *path;
    char *const *arguments;
    char *const *environment;
};

struct injection injection_for(struct injection usual, const struct exec_call *call);
