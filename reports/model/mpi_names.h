#pragma once

#include <stdbool.h>

/* The C name of an MPI function, from its name in any binding; NULL for other functions. Fortran's
 * names count only inside an MPI library, since programs have an mpi_setup of their own. */
char *mpi_c_name(const char *name, bool in_mpi_library);
