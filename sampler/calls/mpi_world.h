/* Whether MPI is running, and ranks as those of the whole job. A program that starts with
 * MPI_Session_init has no MPI_COMM_WORLD, but a set of processes in the same order. */
#pragma once

#include "sampler/calls/mpi_abi.h"

bool mpi_is_running(const struct mpi_abi *abi);

/* After a session has begun, and before it ends. */
void mpi_add_session(const struct mpi_abi *abi, long session);
void mpi_remove_session(const struct mpi_abi *abi, long session);

bool mpi_is_world(const struct mpi_abi *abi, long communicator);
/* The group that a valid communicator's peers are ranks of. 0 for that of MPI_COMM_WORLD. */
long mpi_group_of_peers(const struct mpi_abi *abi, long communicator);
/* Below 0 for no process, or one outside this job. */
int mpi_world_rank(const struct mpi_abi *abi, long group, int rank);
void mpi_free_group(const struct mpi_abi *abi, long group);
