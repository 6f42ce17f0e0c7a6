/* Counts the code objects that Python frees. Until the next one is, each that a walk has read is
 * still the same, so later walks need not read it again.
 * Runs in the signal handler: calls nothing. */
#pragma once

/* After a walk, which may have shown the type of code objects for the first time. */
void python_watch_code_deaths(void);
