/* Persistent requests move their bytes at each MPI_Start, so what the call that made one was told
 * is kept until it is freed. Only for calls whose ABI is known. */
#pragma once

#include "sampler/calls/mpi_bytes.h"

struct persistent_request {
    _Atomic uint64_t key; /* 0 while the entry is free */
    const struct mpi_abi *abi;
    uint64_t bytes;
    uint32_t peer_entry; /* as from peer_entry_of() */
    /* Only with a timeline. */
    enum { MOVES_NO_MESSAGE, SENDS, RECEIVES } role;
    long group; /* of a receive, as from mpi_group_of_peers() */
    int peer;   /* of a send, in the whole job */
    int tag;
    uint32_t communicator;
};

static inline bool makes_persistent_request(enum call_id id)
{
    return id >= CALL_MPI_Send_init && id <= CALL_MPI_Neighbor_alltoallw_init;
}

static inline bool starts_requests(enum call_id id)
{
    return id == CALL_MPI_Start || id == CALL_MPI_Startall;
}

/* After a call that made one has succeeded. */
void persistent_add(const struct mpi_call *call);
/* Before MPI_Request_free. */
void persistent_remove(const struct mpi_call *call);
/* MPICH refuses to end a session whose groups are held. */
void persistent_release_groups(void);

/* The requests of a call that starts some. One that is not known is NULL. */
int started_count(const struct mpi_call *call);
long started_handle(const struct mpi_call *call, int index);
const struct persistent_request *persistent_find(const struct mpi_abi *abi, long request);
uint64_t started_bytes(const struct mpi_call *call);
