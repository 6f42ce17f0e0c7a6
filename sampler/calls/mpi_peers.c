#include "sampler/calls/mpi_peers.h"

#include "base/table.h"
#include "sampler/calls/mpi_persistent.h"
#include "sampler/calls/mpi_world.h"
#include "sampler/calls/wrappers.h"

/* The position of the communicator or the window; 0 for a call that has no partner here. */
static const struct route_shape {
    unsigned char handle;
    bool is_window, fetches;
} shapes[CALL_MPI_Comm_size + 1] = {
    [CALL_MPI_Send] = {.handle = 5},
    [CALL_MPI_Bsend] = {.handle = 5},
    [CALL_MPI_Ssend] = {.handle = 5},
    [CALL_MPI_Rsend] = {.handle = 5},
    [CALL_MPI_Isend] = {.handle = 5},
    [CALL_MPI_Ibsend] = {.handle = 5},
    [CALL_MPI_Issend] = {.handle = 5},
    [CALL_MPI_Irsend] = {.handle = 5},
    [CALL_MPI_Sendrecv] = {.handle = 10},
    [CALL_MPI_Sendrecv_replace] = {.handle = 7},
    [CALL_MPI_Isendrecv] = {.handle = 10},
    [CALL_MPI_Isendrecv_replace] = {.handle = 7},
    [CALL_MPI_Send_init] = {.handle = 5},
    [CALL_MPI_Bsend_init] = {.handle = 5},
    [CALL_MPI_Ssend_init] = {.handle = 5},
    [CALL_MPI_Rsend_init] = {.handle = 5},
    [CALL_MPI_Psend_init] = {.handle = 6},
    [CALL_MPI_Put] = {.handle = 7, .is_window = true},
    [CALL_MPI_Rput] = {.handle = 7, .is_window = true},
    [CALL_MPI_Accumulate] = {.handle = 8, .is_window = true},
    [CALL_MPI_Raccumulate] = {.handle = 8, .is_window = true},
    [CALL_MPI_Get] = {.handle = 7, .is_window = true, .fetches = true},
    [CALL_MPI_Rget] = {.handle = 7, .is_window = true, .fetches = true},
    [CALL_MPI_Get_accumulate] = {.handle = 11, .is_window = true, .fetches = true},
    [CALL_MPI_Rget_accumulate] = {.handle = 11, .is_window = true, .fetches = true},
    [CALL_MPI_Fetch_and_op] = {.handle = 6, .is_window = true, .fetches = true},
    [CALL_MPI_Compare_and_swap] = {.handle = 6, .is_window = true, .fetches = true},
};

/* To translate a rank can take time in proportion to the job's size, so the results are kept. Each
 * is one word, which threads share without a lock: a hash of the handle, its generation and the
 * rank, and in the low bits the entry. Their number is prime, so that no stride of ranks collides.
 */
static _Atomic uint64_t known_routes[32749];
/* By a hash of the handle: how often one was freed. */
static _Atomic uint32_t generations[1024];

static uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return value ^ value >> 29;
}

static _Atomic uint32_t *generation_of(uint64_t handle_hash)
{
    return &generations[handle_hash % COUNT_OF(generations)];
}

void peers_forget_handle(const struct mpi_abi *abi, long pointer)
{
    if (abi && pointer)
        atomic_fetch_add(generation_of(mix(mpi_key(abi, mpi_handle_at(abi, pointer, 0)))), 1);
}

/* Below 0 if it is not known. */
static int translate(const struct mpi_abi *abi, const struct route_shape *shape, long handle,
                     int rank)
{
    long group = 0;
    if (!shape->is_window)
        group = mpi_group_of_peers(abi, handle);
    else if (!abi->mpi->Win_get_group || abi->mpi->Win_get_group(handle, &group) != 0)
        return -1;
    int translated = mpi_world_rank(abi, group, rank);
    mpi_free_group(abi, group);
    return translated;
}

uint32_t peer_entry_of(const struct mpi_call *call)
{
    const struct route_shape *shape = &shapes[call->id];
    int rank = shape->handle ? (int)call->arguments[call->shape->peer] : -1;
    if (rank < 0)
        return NO_PEER_ENTRY;
    long handle = mpi_handle(call->abi, call->arguments[shape->handle]);
    uint64_t handle_hash = mix(mpi_key(call->abi, handle)), key = peer_key(rank, shape->fetches);
    uint64_t generation = atomic_load_explicit(generation_of(handle_hash), memory_order_relaxed);
    uint64_t tag = mix(handle_hash + (generation << 32 | key)) << PEER_ENTRY_BITS;
    _Atomic uint64_t *route = &known_routes[((handle_hash >> 32) + key) % COUNT_OF(known_routes)];
    uint64_t entry = atomic_load_explicit(route, memory_order_relaxed) ^ tag;
    if (entry && entry < SHM_MAX_PEERS)
        return entry;
    if (shape->is_window ? !handle : mpi_is_null_communicator(call->abi, handle))
        return NO_PEER_ENTRY;
    entry = peers_find(&process.calls->peers, translate(call->abi, shape, handle, rank),
                       shape->fetches);
    atomic_store_explicit(route, tag | entry, memory_order_relaxed);
    return entry;
}

static void add_message(uint32_t entry, uint64_t bytes)
{
    if (entry == NO_PEER_ENTRY)
        return;
    struct shm_peer *peer = &process.calls->peers.entries[entry];
    atomic_fetch_add_explicit(&peer->messages, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&peer->bytes, bytes, memory_order_relaxed);
}

void peers_count(const struct mpi_call *call, uint64_t bytes)
{
    if (shapes[call->id].handle && !makes_persistent_request(call->id))
        add_message(peer_entry_of(call), bytes);
    for (int i = 0; starts_requests(call->id) && i < started_count(call); i++) {
        const struct persistent_request *request =
            persistent_find(call->abi, started_handle(call, i));
        if (request)
            add_message(request->peer_entry, request->bytes);
    }
}
