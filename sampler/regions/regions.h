/* The one region model, on which every annotation API is an adapter. Like the wrappers, it runs
 * wherever the program calls it: it takes no lock, and its memory comes from mmap. */
#pragma once

#include "sampler/core/thread.h"
#include "sampler/regions/bridge.h"

void region_begin(const struct region_mark *mark);
bool region_end(const struct region_mark *mark);
void region_span(const struct region_mark *mark, int64_t begin_ns);

/* A wrapped call that has just ended is taken out of the region around it. */
void region_count_call(struct thread *thread, uint32_t call, int64_t ns);

/* For a thread that starts, and for the one that goes on in the child of a fork. */
void regions_start_thread(struct thread *thread, bool is_after_fork);

/* In switches.c. */
bool recording_request(enum recording_request request, bool whole_process);
void recording_start_thread(struct shm_thread *slot);
