#include "sampler/calls/mpi_persistent.h"

#include "base/table.h"
#include "sampler/calls/mpi_communicators.h"
#include "sampler/calls/mpi_peers.h"
#include "sampler/calls/mpi_world.h"

enum { SLOTS = 1 << 14, PROBES = 64, TAG = 4, COMMUNICATOR = 5 };

static struct persistent_request requests[SLOTS];
static _Atomic bool holds_groups;

/* The entry that held `holding`, and now holds `key`; or NULL. */
static struct persistent_request *claim(uint64_t key, uint64_t holding)
{
    uint64_t hash = key * UINT64_C(0x9e3779b97f4a7c15) >> 40;
    for (int probe = 0; key && probe < PROBES; probe++) {
        struct persistent_request *request = &requests[(hash + probe) % SLOTS];
        uint64_t expected = holding;
        if (request->key == holding &&
            (holding == key || atomic_compare_exchange_strong(&request->key, &expected, key)))
            return request;
    }
    return NULL;
}

const struct persistent_request *persistent_find(const struct mpi_abi *abi, long request)
{
    return claim(mpi_key(abi, request), mpi_key(abi, request));
}

static void release_group(struct persistent_request *request)
{
    if (request->group) {
        mpi_free_group(request->abi, request->group);
        request->group = 0;
        request->role = MOVES_NO_MESSAGE;
    }
}

static void forget(const struct mpi_abi *abi, long handle)
{
    struct persistent_request *request = claim(mpi_key(abi, handle), mpi_key(abi, handle));
    if (request) {
        release_group(request);
        request->key = 0;
    }
}

/* The request is the last argument. A collective has its communicator and an info before it. */
static int position_of_request(const struct mpi_call *call)
{
    enum { OF_MESSAGE = 6, OF_PARTITIONS = 8 };
    if (call->id <= CALL_MPI_Recv_init)
        return OF_MESSAGE;
    return call->id <= CALL_MPI_Precv_init ? OF_PARTITIONS : call->shape->communicator + 2;
}

static void note_message(const struct mpi_call *call, struct persistent_request *request)
{
    const struct mpi_abi *abi = call->abi;
    const long *a = call->arguments;
    int peer = (int)a[call->shape->peer];
    if (mpi_is_no_process(abi, peer) || mpi_is_null_communicator(abi, a[COMMUNICATOR]))
        return;
    request->communicator = mpi_communicator_id(abi, a[COMMUNICATOR]);
    request->group = mpi_group_of_peers(abi, a[COMMUNICATOR]);
    if (call->id == CALL_MPI_Recv_init) {
        holds_groups = true;
        request->role = RECEIVES;
        return;
    }
    request->peer = mpi_world_rank(abi, request->group, peer);
    request->tag = (int)a[TAG];
    release_group(request);
    request->role = SENDS;
}

void persistent_add(const struct mpi_call *call)
{
    long place = call->arguments[position_of_request(call)];
    if (!place)
        return;
    long handle = mpi_handle_at(call->abi, place, 0);
    forget(call->abi, handle);
    struct persistent_request *request = claim(mpi_key(call->abi, handle), 0);
    if (!request) {
        process.shm->notices[NOTICE_PERSISTENT_REQUESTS] = true;
        return;
    }
    request->abi = call->abi;
    request->bytes = mpi_bytes(call);
    request->peer_entry = peer_entry_of(call);
    request->role = MOVES_NO_MESSAGE;
    if (process.trace && call->id <= CALL_MPI_Recv_init)
        note_message(call, request);
}

void persistent_remove(const struct mpi_call *call)
{
    if (call->arguments[0])
        forget(call->abi, mpi_handle_at(call->abi, call->arguments[0], 0));
}

void persistent_release_groups(void)
{
    if (holds_groups)
        TABLE_EACH (request, requests)
            release_group(request);
}

static long started_list(const struct mpi_call *call)
{
    return call->arguments[call->id == CALL_MPI_Startall];
}

int started_count(const struct mpi_call *call)
{
    return !started_list(call) ? 0 : call->id == CALL_MPI_Start ? 1 : (int)call->arguments[0];
}

long started_handle(const struct mpi_call *call, int index)
{
    return mpi_handle_at(call->abi, started_list(call), index);
}

uint64_t started_bytes(const struct mpi_call *call)
{
    uint64_t bytes = 0;
    for (int i = 0; i < started_count(call); i++) {
        const struct persistent_request *request =
            persistent_find(call->abi, started_handle(call, i));
        bytes += request ? request->bytes : 0;
    }
    return bytes;
}
