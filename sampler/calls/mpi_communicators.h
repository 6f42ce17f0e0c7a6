/* Gives each communicator an id that is the same on all its ranks, and numbers its collectives, for
 * the timeline. The ranks do not talk: the id comes from the members, and from how many
 * communicators of those same members were made before, which MPI's rule on the order of
 * collectives makes equal on all of them. Only for calls whose ABI is known. */
#pragma once

#include "sampler/calls/mpi_bytes.h"
#include "sampler/calls/wrappers.h"

/* For a valid communicator. 0 if its making was not seen, or there are too many. */
uint32_t mpi_communicator_id(const struct mpi_abi *abi, long argument);

/* Call these around every call of a traced run, also while nothing is recorded, or the ranks would
 * count differently. The second is for a call that succeeded; `thread` may be NULL. */
void communicators_before_call(const struct mpi_call *call);
void communicators_after_call(struct thread *thread, const struct mpi_call *call);
