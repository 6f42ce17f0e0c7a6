/* The names that Python's threading and multiprocessing give.
 * Runs in the signal handler: reads through `struct python_reader`. */
#pragma once

#include "shm/layout.h"
#include "unwind/python/frames.h"

/* The name of the Thread that the slot's thread runs, or for a process's first thread that of the
 * Process. False if it runs none. It uses up `chain`, which is that thread's. */
bool python_thread_name(struct python_chain *chain, const struct shm_thread *slot, char *text,
                        size_t size);
