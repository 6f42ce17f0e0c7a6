/* Tells the processes of a Python script's pools from the programs that it starts. */
#pragma once

/* For a process that has loaded an interpreter: marks it if a pool has started it. */
void python_mark_if_worker(void);
