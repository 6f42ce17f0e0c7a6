/* A library whose constructor starts a thread, before a preloaded sampler's own has run. */
#include "awkward.h"

static void *work_early(void *unused)
{
    WORK();
    return unused;
}

__attribute__((constructor)) static void start_early(void)
{
    run_threads(1, work_early, NULL);
}

int next_number(void)
{
    return 1;
}
