/* A thread that does the recorder's writing, one task after the other, so that a slow file system
 * delays neither samples nor new threads. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Ends the recorder if there is no thread to be had. */
void thread_start_detached(void *(*routine)(void *), void *argument);

void worker_start(void);
void worker_post(void (*task)(void *), void *argument);
/* Waits for all tasks so far, until the monotonic clock reaches `deadline_ns`. */
bool worker_await(int64_t deadline_ns);
/* For how long it has been at its present task; 0 if it is idle. */
int64_t worker_busy_ns(void);
