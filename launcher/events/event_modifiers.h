/* What follows an event's name and says how to count it: perf's :uk, libpfm's :u=0:k=1. */
#pragma once

#include "base/error.h"
#include "launcher/events/event_names.h"

enum event_mode { MODE_USER = 1, MODE_KERNEL = 2 };

/* Cuts them out of `name`, and leaves unit masks and the processor's own modifiers for libpfm.
 * `modes` is 0 if none is named. */
struct error *event_modifiers_take(char *name, unsigned *modes);
/* Gives each mode terms of its own, since only those of user mode may raise a signal. */
struct error *event_modifiers_apply(unsigned modes, struct event_definition *definition);
