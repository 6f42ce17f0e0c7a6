/* Which file each call of MPI-IO is for, as a number of files.h. Only for calls whose ABI is known,
 * on a sampled thread. */
#pragma once

#include "sampler/calls/mpi_bytes.h"

/* 0 for a call that opens or deletes a file, and for a handle that is not known. */
uint32_t mpi_file_before_call(const struct mpi_call *call);
/* For a call that succeeded. `file` is the answer from before. */
uint32_t mpi_file_after_call(const struct mpi_call *call, uint32_t file);
