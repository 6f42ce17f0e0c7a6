/* What a profile says of generated code, beside the frames of its nodes. */
#pragma once

#include "format/profile.h"
#include "launcher/accounting/run.h"

/* Adds the names of the frames that the timeline has met. */
void generated_frames_add_late(const struct run *run, struct profile *profile);

/* Says where names could come from, if much time is in code that has none. */
void generated_frames_note_unnamed(const struct run *run, const struct profile *profile);
