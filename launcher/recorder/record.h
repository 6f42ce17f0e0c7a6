/* The recorder's life while the program runs. */
#pragma once

#include "launcher/accounting/run.h"
#include "launcher/recorder/saver.h"

/* Has the supervisor start the program, and returns when that or the supervisor has ended. Returns
 * whether the final profile was written. */
bool record(struct run *run, struct saver *saver);
