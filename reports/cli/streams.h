/* Where the report, errors and warnings go. */
#pragma once

#include "reports/cli/unheeded.h"

enum { EXIT_REGRESSION = 1, EXIT_ERROR = 2 };

/* Prints it and exits, unless it is NULL. */
void fail_on(const struct error *error);
/* Call it once the input is known to be good, so that an error stays the only line. */
void warn_of_unheeded(const struct request *request, struct run_traits runs);

/* Standard output for NULL. Both exit if they fail. */
FILE *open_output(const char *path);
void close_output(FILE *out, const char *path);
