#pragma once

#include "format/profile.h"
#include "launcher/watch/watch.h"

/* Names the profile's threads. One that the kernel still calls after its program has no name. */
void thread_names_copy(const struct watch *watch, struct profile *profile);
