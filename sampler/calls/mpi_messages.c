/* Without any MPI's header: Open MPI's handles are pointers, MPICH's are integers, and each has its
 * own layout of MPI_Status. */
#include "sampler/calls/mpi_messages.h"

#include "format/table.h"
#include "sampler/calls/mpi_bytes.h"
#include "sampler/timeline.h"

enum { MPICH_WORLD = 0x44000000, MPICH_STATUS_BYTES = 20, PENDING_SLOTS = 1 << 13, PROBES = 16 };

struct mpi_message_queries mpi_message_queries;

/* Positions of arguments; 0 for none, since no call has these first. */
static const struct message_shape {
    unsigned char send_tag; /* behind buffer, count, datatype and peer */
    unsigned char communicator;
    unsigned char status;
    unsigned char new_request; /* of a receive */
    unsigned char flag;
    unsigned char index;   /* of the one request that completed */
    unsigned char indices; /* of several, behind their count */
    bool completes_one, completes_list;
} shapes[CALL_COUNT] = {
    [CALL_MPI_Send] = {.send_tag = 4, .communicator = 5},
    [CALL_MPI_Bsend] = {.send_tag = 4, .communicator = 5},
    [CALL_MPI_Ssend] = {.send_tag = 4, .communicator = 5},
    [CALL_MPI_Rsend] = {.send_tag = 4, .communicator = 5},
    [CALL_MPI_Isend] = {.send_tag = 4, .communicator = 5},
    [CALL_MPI_Ibsend] = {.send_tag = 4, .communicator = 5},
    [CALL_MPI_Issend] = {.send_tag = 4, .communicator = 5},
    [CALL_MPI_Irsend] = {.send_tag = 4, .communicator = 5},
    [CALL_MPI_Sendrecv] = {.send_tag = 4, .communicator = 10, .status = 11},
    [CALL_MPI_Sendrecv_replace] = {.send_tag = 4, .communicator = 7, .status = 8},
    [CALL_MPI_Recv] = {.communicator = 5, .status = 6},
    [CALL_MPI_Irecv] = {.communicator = 5, .new_request = 6},
    [CALL_MPI_Wait] = {.status = 1, .completes_one = true},
    [CALL_MPI_Test] = {.status = 2, .flag = 1, .completes_one = true},
    [CALL_MPI_Waitall] = {.status = 2, .completes_list = true},
    [CALL_MPI_Testall] = {.status = 3, .flag = 2, .completes_list = true},
    [CALL_MPI_Waitany] = {.status = 3, .index = 2, .completes_list = true},
    [CALL_MPI_Testany] = {.status = 4, .flag = 3, .index = 2, .completes_list = true},
    [CALL_MPI_Waitsome] = {.status = 4, .indices = 3, .completes_list = true},
    [CALL_MPI_Testsome] = {.status = 4, .indices = 3, .completes_list = true},
};

/* Receives that are under way. The group keeps the meaning of a rank, should the program free the
 * communicator first; it is 0 for MPI_COMM_WORLD. */
static struct pending {
    _Atomic long request;
    long group;
} pending[PENDING_SLOTS];

static bool is_open_mpi(void)
{
    return mpi_message_queries.open_mpi_world;
}

/* MPI_PROC_NULL. Receives from it may all share one request. */
static int no_process(void)
{
    return is_open_mpi() ? -2 : -1;
}

static long handle_at(long array, int index)
{
    return is_open_mpi() ? ((const long *)array)[index] : ((const uint32_t *)array)[index];
}

static long world(void)
{
    return is_open_mpi() ? mpi_message_queries.communicator_of_fortran(0) : MPICH_WORLD;
}

static long group_of_peers(long communicator)
{
    long group = 0;
    int is_inter = 0;
    if ((is_open_mpi() ? communicator : (int)communicator) == world())
        return 0;
    mpi_queries.is_inter(communicator, &is_inter);
    (is_inter ? mpi_message_queries.remote_group_of : mpi_message_queries.group_of)(communicator,
                                                                                    &group);
    return group;
}

/* Frees the group. Below 0 for no process, or one outside this job. */
static int world_rank(long group, int rank)
{
    long all = 0;
    int translated = -1;
    if (!group)
        return rank;
    if (rank >= 0 && mpi_message_queries.group_of(world(), &all) == 0) {
        mpi_message_queries.translate(group, 1, &rank, all, &translated);
        mpi_message_queries.free_group(&all);
    }
    mpi_message_queries.free_group(&group);
    return translated;
}

static void add_message(struct thread *thread, enum trace_record kind, int peer, int tag,
                        uint64_t bytes)
{
    const struct shm_event events[] = {{(int64_t)bytes, tag, TRACE_LENGTH},
                                       {clock_ns(CLOCK_MONOTONIC), peer, kind}};
    if (peer >= 0 && thread_is_recording(thread))
        timeline_add(thread, events, COUNT_OF(events));
}

static void add_received(struct thread *thread, long group, long statuses, int index)
{
    uint32_t words[MPI_STATUS_BYTES / sizeof(uint32_t)];
    size_t size = is_open_mpi() ? MPI_STATUS_BYTES : MPICH_STATUS_BYTES;
    memcpy(words, (const char *)statuses + index * size, size);
    const uint32_t *source = &words[is_open_mpi() ? 0 : 2];
    bool was_cancelled = is_open_mpi() ? words[3] : words[1] & 1;
    uint64_t bytes = is_open_mpi() ? words[4] | (uint64_t)words[5] << 32
                                   : words[0] | (uint64_t)(words[1] >> 1) << 32;
    add_message(thread, TRACE_RECEIVE, world_rank(group, was_cancelled ? -1 : (int)source[0]),
                (int)source[1], bytes);
}

/* The slot that held `holding`, and now holds `instead`; or NULL. */
static struct pending *swap_pending(long request, long holding, long instead)
{
    uint64_t hash = (uint64_t)request * UINT64_C(0x9e3779b97f4a7c15) >> 40;
    for (int probe = 0; probe < PROBES; probe++) {
        struct pending *slot = &pending[(hash + probe) % PENDING_SLOTS];
        long expected = holding;
        if (slot->request == holding &&
            atomic_compare_exchange_strong(&slot->request, &expected, instead))
            return slot;
    }
    return NULL;
}

static void complete(struct thread *thread, const struct message_watch *watch, int request,
                     long statuses, int status)
{
    enum { LEAVING = -1 };
    long handle = request >= 0 && request < watch->request_count ? watch->requests[request] : 0;
    struct pending *slot = handle ? swap_pending(handle, handle, LEAVING) : NULL;
    if (!slot)
        return;
    long group = slot->group;
    atomic_store(&slot->request, 0);
    add_received(thread, group, statuses, status);
}

static bool can_follow(void)
{
    return mpi_message_queries.translate && mpi_queries.is_inter &&
           (!is_open_mpi() || mpi_message_queries.communicator_of_fortran);
}

void messages_before_call(struct thread *thread, enum call_id id, long *a,
                          struct message_watch *watch)
{
    const struct message_shape *shape = &shapes[id];
    long requests = shape->completes_list ? a[1] : a[0];
    int count = shape->completes_list ? (int)a[0] : shape->completes_one;
    bool is_followed = can_follow() && count <= MOST_FOLLOWED_REQUESTS;
    watch->request_count = is_followed && requests ? MAX(count, 0) : 0;
    for (int i = 0; i < watch->request_count; i++)
        watch->requests[i] = handle_at(requests, i);
    watch->status_argument = is_followed && shape->status ? shape->status : NO;
    watch->given_status = a[shape->status];
    /* MPI_STATUS_IGNORE is 0 or 1. */
    if (watch->status_argument != NO && (unsigned long)watch->given_status <= 1)
        a[shape->status] = (long)watch->statuses;
    if (!is_followed)
        atomic_fetch_add(&process.trace->dropped_events, shape->status > 0);
    else if (shape->send_tag && (int)a[3] >= 0)
        add_message(thread, TRACE_SEND,
                    world_rank(group_of_peers(a[shape->communicator]), (int)a[3]),
                    (int)a[shape->send_tag], mpi_bytes_of((int)a[1], a[2]));
}

static void add_completions(struct thread *thread, const struct message_shape *shape, const long *a,
                            const struct message_watch *watch)
{
    long statuses = a[shape->status];
    if (shape->flag && !*(const int *)a[shape->flag])
        return;
    if (shape->index)
        complete(thread, watch, *(const int *)a[shape->index], statuses, 0);
    else if (shape->indices)
        for (int i = 0; i < *(const int *)a[shape->indices - 1]; i++)
            complete(thread, watch, ((const int *)a[shape->indices])[i], statuses, i);
    else
        for (int i = 0; i < watch->request_count; i++)
            complete(thread, watch, i, statuses, i);
}

void messages_after_call(struct thread *thread, enum call_id id, long *a, int error,
                         const struct message_watch *watch)
{
    const struct message_shape *shape = &shapes[id];
    if (!can_follow())
        return;
    if (!error && shape->new_request && (int)a[3] != no_process()) {
        long request = handle_at(a[shape->new_request], 0);
        struct pending *slot = swap_pending(request, request, request);
        if (slot || (slot = swap_pending(request, 0, request)))
            slot->group = group_of_peers(a[shape->communicator]);
    }
    if (watch->status_argument == NO)
        return;
    if (!error && shape->communicator)
        add_received(thread, group_of_peers(a[shape->communicator]), a[shape->status], 0);
    else if (!error)
        add_completions(thread, shape, a, watch);
    a[watch->status_argument] = watch->given_status;
}
