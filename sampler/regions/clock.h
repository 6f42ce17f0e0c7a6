/* A thread's time and counts go to one record at a time: that of its innermost region. */
#pragma once

#include "sampler/regions/state.h"

/* From now on the thread's time and counts go to `place`. Returns its recorded clock. */
int64_t region_switch_to(struct thread *thread, struct place place);
