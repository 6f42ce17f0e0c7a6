/* -r: the report at the end of the job. */
#pragma once

#include "launcher/accounting/run.h"

/* Waits a little for the other ranks, and turns the recorder into prun-report. Returns after a
 * warning if it cannot. */
void short_report_become(const struct run *run, char *folder);
