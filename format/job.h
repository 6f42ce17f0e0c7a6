/* Which rank of which launch this is, from the environment alone. */
#pragma once

#include <stdbool.h>

struct job {
    const char *launcher; /* NULL for a program started by itself */
    unsigned rank;
    unsigned size;  /* 0 if the launcher does not say */
    char *id;       /* short, and safe in a file name: "4711.0" */
    char *identity; /* the same on all ranks of this launch, and on no other's */
};

struct job job_detect(void);
