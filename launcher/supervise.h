/* The launcher's life while the program runs. */
#pragma once

#include "launcher/run.h"
#include "launcher/saver.h"

/* Starts the program and returns when it has ended. `argv` is prun's own. Returns whether the
 * final profile was written. */
bool supervise(struct run *run, struct saver *saver, char **argv);
