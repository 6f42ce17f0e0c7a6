/* The environment for a program that this one starts. This may run in a vfork child, so the result
 * is built on the caller's stack. */
#pragma once

#include <alloca.h>

#include "shm/route.h"

struct environment_plan {
    struct injection injection;
    char *const *environment;
    size_t space; /* 0 if it stays as it is */
};

struct environment_plan plan_for_path(struct exec_call call);
/* For a name that is sought in PATH. */
struct environment_plan plan_for_name(struct exec_call call);

#define PLANNED_ENVIRONMENT(plan)                                                                \
    ((plan).space ? injection_apply(&(plan).injection, (plan).environment, alloca((plan).space)) \
                  : (plan).environment)

/* system() and popen() start the shell by themselves, with the program's own environment. If the
 * sampler would harm that shell, this takes it out of there. */
void prepare_environment_for_shell(void);
