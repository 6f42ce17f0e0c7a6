/* Hydra ends a job by SIGKILL to each rank's process group, and so do many scripts. The rescuer is
 * a process outside that group which shares the launcher's memory and descriptors. It sleeps until
 * the launcher is done or killed, and then does the last save, where no such kill can cut it. */
#pragma once

#include <stdbool.h>

/* All signals must be blocked. `finish` runs once, while the launcher stands still. If that is
 * dead, `finish` must check that it died between two jobs, since it takes over its heap. */
void rescuer_start(void (*finish)(void *context, bool launcher_is_dead), void *context);

/* Has `finish` run, and waits for it. */
void rescuer_finish(void);
