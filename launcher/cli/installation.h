/* Where prun's other files are. The caller frees the paths. */
#pragma once

#define LIBRARY_VARIABLE "PRUN_LIBRARY_DIR"

/* lib/prun, absolute if it exists: the one that LIBRARY_VARIABLE names, or else the one that
 * belongs to this executable, or else to the prun-report in PATH. */
char *library_folder(void);
/* A file in or relative to that folder. */
char *library_path(const char *name);
