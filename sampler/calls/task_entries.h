/* For C and assembly. The runtime is given one of these entries in place of a task's function, and
 * the entry's number tells where the task was made. So the task's data stays as it is. */
#pragma once

#define TASK_ENTRY_COUNT 4096
#define TASK_ENTRY_BYTES 16

#ifndef __ASSEMBLER__
extern const char arch_task_entries[TASK_ENTRY_COUNT][TASK_ENTRY_BYTES];

/* Each entry jumps here. libgomp passes a task one argument, and libomp two. */
long openmp_run_task(void *first, void *second, unsigned entry);
#endif
