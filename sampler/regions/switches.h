/* Switches recording on and off: at the program's request, or around the region of a window. */
#pragma once

#include "sampler/regions/regions.h"

/* Returns whether recording was on. */
bool recording_request(enum recording_request request, bool whole_process);
void recording_start_thread(struct shm_thread *slot);

/* For the region of --window-region. Returns whether this entry opens the window. */
bool window_enter(void);
void window_leave(void);
