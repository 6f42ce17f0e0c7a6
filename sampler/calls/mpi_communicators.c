#include "sampler/calls/mpi_communicators.h"

#include "base/table.h"
#include "sampler/calls/mpi_messages.h"
#include "sampler/calls/mpi_world.h"
#include "sampler/core/timeline.h"

enum {
    SLOTS = 1 << 12,
    PROBES = 32,
    /* To translate one rank can take time in proportion to the job's size. */
    MOST_MEMBERS_ASKED = 32,
};

/* The position of the argument that receives the new communicator. */
static const unsigned char new_communicator[CALL_COUNT] = {
    [CALL_MPI_Comm_dup] = 1,
    [CALL_MPI_Comm_split] = 3,
    [CALL_MPI_Comm_split_type] = 4,
    [CALL_MPI_Comm_create] = 2,
    [CALL_MPI_Comm_create_group] = 3,
    [CALL_MPI_Comm_create_from_group] = 4,
    [CALL_MPI_Cart_create] = 5,
    [CALL_MPI_Cart_sub] = 2,
    [CALL_MPI_Dist_graph_create_adjacent] = 9,
    [CALL_MPI_Intercomm_create] = 5,
    [CALL_MPI_Intercomm_merge] = 2,
    [CALL_MPI_Intercomm_create_from_groups] = 7,
    [CALL_MPI_Comm_dup_with_info] = 2,
    [CALL_MPI_Graph_create] = 5,
    [CALL_MPI_Dist_graph_create] = 8,
};

struct slot {
    _Atomic uint64_t key; /* 0 while it is free */
    _Atomic uint64_t count;
    uint32_t id;
    uint32_t members;  /* of both sides, if it has two */
    bool is_one_group; /* of several processes */
};

/* By handle, with the count of their collectives. */
static struct slot communicators[SLOTS];
/* By a hash of their members, with the count of the communicators that had them. */
static struct slot memberships[SLOTS];

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* The slot that held `holding` and now holds `key`; or NULL. */
static struct slot *claim(struct slot *table, uint64_t key, uint64_t holding)
{
    uint64_t hash = mix(0, key) >> 32;
    for (int probe = 0; probe < PROBES; probe++) {
        struct slot *slot = &table[(hash + probe) % SLOTS];
        uint64_t expected = holding;
        if (slot->key == holding &&
            (holding == key || atomic_compare_exchange_strong(&slot->key, &expected, key)))
            return slot;
    }
    return NULL;
}

static struct slot *find(struct slot *table, uint64_t key)
{
    return key ? claim(table, key, key) : NULL;
}

static struct slot *find_or_add(struct slot *table, uint64_t key)
{
    struct slot *slot = find(table, key);
    return slot || !key ? slot : claim(table, key, 0);
}

/* Frees the group. */
static uint64_t hash_of_group(const struct mpi_abi *abi, long group)
{
    int size = 0;
    abi->mpi->Group_size(group, &size);
    uint64_t hash = mix(0, size);
    for (int64_t i = 0, asked = MIN(size, MOST_MEMBERS_ASKED); i < asked; i++)
        hash = mix(hash, mpi_world_rank(abi, group, (int)(i * (size - 1) / MAX(asked - 1, 1))));
    mpi_free_group(abi, group);
    return hash;
}

static uint32_t next_id(const struct mpi_abi *abi, long communicator, bool is_inter)
{
    long local = 0, remote = 0;
    abi->mpi->Comm_group(communicator, &local);
    uint64_t members = hash_of_group(abi, local);
    /* A sum, since the two sides see the groups the other way round. */
    if (is_inter && abi->mpi->Comm_remote_group(communicator, &remote) == 0)
        members += hash_of_group(abi, remote);
    struct slot *same_members = find_or_add(memberships, members);
    if (!same_members)
        return 0;
    return WORLD_COMMUNICATOR + 1 + mix(members, ++same_members->count) % INT32_MAX;
}

static struct slot *add(const struct mpi_abi *abi, long communicator, bool was_just_made)
{
    int is_inter = 0, size = 0, remote_size = 0;
    long group = 0;
    abi->mpi->Comm_test_inter(communicator, &is_inter);
    abi->mpi->Comm_group(communicator, &group);
    abi->mpi->Group_size(group, &size);
    mpi_free_group(abi, group);
    if (is_inter)
        abi->mpi->Comm_remote_size(communicator, &remote_size);
    uint32_t id = was_just_made ? next_id(abi, communicator, is_inter) : 0;
    struct slot *slot = find_or_add(communicators, mpi_key(abi, communicator));
    if (slot) {
        slot->id = mpi_is_world(abi, communicator) ? WORLD_COMMUNICATOR : id;
        slot->is_one_group = !is_inter && size > 1;
        slot->members = size + remote_size;
        slot->count = 0;
    }
    return slot;
}

static struct slot *slot_of(const struct mpi_abi *abi, long argument)
{
    long communicator = mpi_handle(abi, argument);
    struct slot *slot = find(communicators, mpi_key(abi, communicator));
    return slot ? slot : add(abi, communicator, false);
}

uint32_t mpi_communicator_id(const struct mpi_abi *abi, long argument)
{
    const struct slot *slot = slot_of(abi, argument);
    return slot ? slot->id : 0;
}

/* Whether no rank can leave it before all have entered: each one's result needs everyone's data. */
static bool is_barrier(const struct mpi_call *call)
{
    return call->id == CALL_MPI_Barrier ||
           ((call->id == CALL_MPI_Allreduce || call->id == CALL_MPI_Allgather ||
             call->id == CALL_MPI_Alltoall) &&
            mpi_bytes(call));
}

static void add_collective(struct thread *thread, const struct mpi_call *call)
{
    long argument = call->arguments[call->shape->communicator];
    struct slot *slot =
        mpi_is_null_communicator(call->abi, argument) ? NULL : slot_of(call->abi, argument);
    if (!slot || !slot->id)
        return;
    uint64_t number = ++slot->count;
    if (!thread || !timeline_wants_details() || !thread_is_recording(thread))
        return;
    int64_t value = (int64_t)(number << 1 | (slot->is_one_group && is_barrier(call)));
    const struct shm_event events[] = {{slot->members, 0, TRACE_LENGTH},
                                       {value, slot->id, TRACE_COLLECTIVE}};
    timeline_add(thread, events, COUNT_OF(events));
    /* One that does not block has its request behind the communicator. */
    long request = call->shape->syncs ? 0 : call->arguments[call->shape->communicator + 1];
    if (request)
        messages_add_request(thread, TRACE_REQUEST,
                             mpi_key(call->abi, mpi_handle_at(call->abi, request, 0)));
}

void communicators_before_call(const struct mpi_call *call)
{
    if ((call->id != CALL_MPI_Comm_free && call->id != CALL_MPI_Comm_disconnect) ||
        !call->arguments[0])
        return;
    struct slot *slot =
        find(communicators, mpi_key(call->abi, mpi_handle_at(call->abi, call->arguments[0], 0)));
    if (slot)
        slot->key = 0;
}

void communicators_after_call(struct thread *thread, const struct mpi_call *call)
{
    unsigned position = new_communicator[call->id];
    if (position && call->arguments[position]) {
        long made = mpi_handle_at(call->abi, call->arguments[position], 0);
        if (!mpi_is_null_communicator(call->abi, made))
            add(call->abi, made, true);
    } else if (call->id >= CALL_MPI_Barrier && call->id <= CALL_MPI_Ireduce_scatter_block) {
        add_collective(thread, call);
    }
}
