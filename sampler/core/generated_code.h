/* The sampler's part in naming generated code: it tells the recorder when there is news of it.
 * Runs in the signal handler. */
#pragma once

#include "sampler/core/thread.h"

/* For a walk that met generated code, before its stack enters the tree. */
void generated_code_note_walk(struct thread *thread);
