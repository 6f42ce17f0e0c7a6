/* What the recorder reads of who a thread is: its name, and its process's parent. */
#pragma once

#include "shm/layout.h"

/* All zeros to begin with. */
struct identity {
    pid_t parent; /* only for a process's first thread; 0 if it is not known */
    unsigned readings;
    int64_t due_ns;
};

/* Call at each look at a living thread. It reads at the first ones, and then ever more seldom. */
void identity_look(struct identity *identity, struct shm_thread *slot, bool is_thorough);
