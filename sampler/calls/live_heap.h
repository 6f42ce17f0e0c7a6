/* What is live on the rank's heap, and what was at its peak. Every large block is followed, and a
 * sample of the small ones, each of which stands for the bytes since the last. Takes no lock. */
#pragma once

#include "sampler/core/thread.h"
#include "shm/calls.h"

struct followed_block {
    struct shm_call *entry; /* NULL for a block that is not followed */
    int64_t weight;
};

/* This process among the rank's, as the detail of its entries. */
extern uint32_t live_heap_owner;

/* At the start of a process, and in a forked child. The blocks that it inherits stay its parent's.
 */
void live_heap_start_process(void);

void live_heap_add(struct thread *thread, struct shm_call *entry, const void *block, size_t size);
/* Call before the block is given back, since another thread can get its address at once. */
struct followed_block live_heap_remove(const void *block);
/* For a block that was not given back after all. */
void live_heap_put_back(const void *block, struct followed_block followed);
