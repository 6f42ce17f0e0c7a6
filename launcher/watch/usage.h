#pragma once

#include "launcher/watch/watch.h"

/* Adds the rank's CPU use, resident memory and counts to the timeline. */
void usage_record(struct watch *watch, int64_t now_ns);
