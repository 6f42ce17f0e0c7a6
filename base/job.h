/* Which rank of which launch this is, from the environment and the processes above. It asks the
 * launcher nothing: Hydra ends a job whose rank speaks PMI and does not finalize. Needs libc alone.
 */
#pragma once

#include <stdbool.h>

enum { MAX_RANKS = 1 << 24 };

struct job {
    const char *launcher; /* NULL for a program started by itself */
    unsigned rank;
    unsigned size;        /* 0 if the launcher does not say */
    bool takes_free_rank; /* its number is not known, so it takes the experiment's first free one */
    char *id;             /* short, and safe in a file name: "4711.0" */
    char *identity;       /* the same on all ranks of this launch, and on no other's */
    char *warning;        /* what could not be found out, with the remedy; or NULL */
};

struct job job_detect(void);
