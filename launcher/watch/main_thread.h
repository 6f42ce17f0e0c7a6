/* Which of a rank's processes is the program, whatever wraps it or works for it. */
#pragma once

#include "launcher/watch/watch.h"

/* The first thread of the process that started MPI, else loaded it, else used most CPU time. That
 * of a Python script's workers, and of all that they start, counts as the script's. NULL if no
 * process was seen. */
struct watched_thread *watch_main_thread(const struct watch *watch);
