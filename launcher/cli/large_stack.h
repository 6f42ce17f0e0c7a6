#pragma once

/* Runs `function` on the calling thread, but on a stack of prun's own: the limit that a job sets
 * for its program may be too low for prun. At most once in a process. */
void call_on_large_stack(void (*function)(void));
