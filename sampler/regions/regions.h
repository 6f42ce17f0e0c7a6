/* The one region model, on which every annotation API is an adapter. Like the wrappers, it runs
 * wherever the program calls it: it takes no lock, and its memory comes from mmap. */
#pragma once

#include "sampler/core/thread.h"
#include "sampler/regions/bridge.h"

void region_begin(const struct region_mark *mark);
bool region_end(const struct region_mark *mark);
void region_span(const struct region_mark *mark, int64_t begin_ns);

/* One call of an instrumented function. */
struct activation {
    uintptr_t frame_top; /* its caller's stack pointer; 0 if that is not known */
    /* An inlined function has the frame and return address of the one around it, but its own call
     * of the hook. */
    uintptr_t return_address;
    uintptr_t hook_call;
};

/* First ends the functions whose frames this one has replaced. */
void region_begin_function(const void *function, const struct activation *activation);
/* The thread is about to go on in the frame at `sp`, so the functions below it have ended. */
void regions_leave_frames_below(uintptr_t sp);

/* A wrapped call that has just ended is taken out of the region around it. */
void region_count_call(struct thread *thread, uint32_t call, int64_t ns);

/* For a thread that starts, and for the one that goes on in the child of a fork. */
void regions_start_thread(struct thread *thread, bool is_after_fork);
