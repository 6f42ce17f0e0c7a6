/* Counts the messages and bytes for each partner, as a rank of the whole job. Only for calls whose
 * ABI is known. */
#pragma once

#include "sampler/calls/mpi_bytes.h"

/* For a call that succeeded: the shared entry of the rank that it sends to or fetches from, also if
 * it only makes a persistent request. NO_PEER_ENTRY for any other call. */
uint32_t peer_entry_of(const struct mpi_call *call);
/* After a call has succeeded and moved these bytes. */
void peers_count(const struct mpi_call *call, uint64_t bytes);

/* A handle that is freed may come back with other members. */
static inline bool frees_group_of_peers(enum call_id id)
{
    return id == CALL_MPI_Comm_free || id == CALL_MPI_Comm_disconnect || id == CALL_MPI_Win_free;
}

/* Before each such call, nested ones too. `abi` may be NULL. */
void peers_forget_handle(const struct mpi_abi *abi, long pointer);
