/* Copies the shared tree, as it is at this instant, into a profile. */
#pragma once

#include "format/profile.h"
#include "launcher/accounting/epoch_log.h"
#include "launcher/accounting/run.h"

/* A module that has no build id gets an empty id. Bring `epochs` up to date first. */
struct profile snapshot_take(struct run *run, const struct epoch_log *epochs);
