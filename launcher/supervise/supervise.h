/* The supervisor's life while the program runs. */
#pragma once

#include "launcher/supervise/recorder.h"

/* Starts the program and returns when it has ended. It is not yet reaped. `argv` is prun's own. */
struct child supervise(const char *program, char **command, char **environment,
                       struct recorder *recorder, char **argv);
