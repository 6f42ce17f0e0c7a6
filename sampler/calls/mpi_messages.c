#include "sampler/calls/mpi_messages.h"

#include <sys/mman.h>

#include "base/table.h"
#include "sampler/calls/mpi_communicators.h"
#include "sampler/calls/mpi_persistent.h"
#include "sampler/calls/mpi_world.h"
#include "sampler/core/own_memory.h"
#include "sampler/core/timeline.h"

enum { PENDING_SLOTS = 1 << 13, PROBES = 16, HELD = -1, PEER = 3 };

/* Positions of arguments; 0 for none, since no call has these first. */
static const struct message_shape {
    unsigned char send_tag; /* behind buffer, count, datatype and peer */
    unsigned char communicator;
    unsigned char status;
    unsigned char new_request; /* of a receive, or a probe's message, which is followed alike */
    unsigned char send_request;
    unsigned char message; /* the one that it receives */
    unsigned char flag;
    unsigned char index;   /* of the one request that completed */
    unsigned char indices; /* of several, behind their count */
    bool completes_one, completes_list;
} shapes[CALL_COUNT] = {
    [CALL_MPI_Send] = {.send_tag = 4, .communicator = 5},
    [CALL_MPI_Bsend] = {.send_tag = 4, .communicator = 5},
    [CALL_MPI_Ssend] = {.send_tag = 4, .communicator = 5},
    [CALL_MPI_Rsend] = {.send_tag = 4, .communicator = 5},
    [CALL_MPI_Isend] = {.send_tag = 4, .communicator = 5, .send_request = 6},
    [CALL_MPI_Ibsend] = {.send_tag = 4, .communicator = 5, .send_request = 6},
    [CALL_MPI_Issend] = {.send_tag = 4, .communicator = 5, .send_request = 6},
    [CALL_MPI_Irsend] = {.send_tag = 4, .communicator = 5, .send_request = 6},
    [CALL_MPI_Sendrecv] = {.send_tag = 4, .communicator = 10, .status = 11},
    [CALL_MPI_Sendrecv_replace] = {.send_tag = 4, .communicator = 7, .status = 8},
    [CALL_MPI_Recv] = {.communicator = 5, .status = 6},
    [CALL_MPI_Irecv] = {.communicator = 5, .new_request = 6},
    /* The status of these two cannot be trusted, so only their send is known. */
    [CALL_MPI_Isendrecv] = {.send_tag = 4, .communicator = 10},
    [CALL_MPI_Isendrecv_replace] = {.send_tag = 4, .communicator = 7},
    [CALL_MPI_Mprobe] = {.communicator = 2, .new_request = 3},
    [CALL_MPI_Improbe] = {.communicator = 2, .flag = 3, .new_request = 4},
    [CALL_MPI_Mrecv] = {.message = 3, .status = 4, .completes_one = true},
    [CALL_MPI_Imrecv] = {.message = 3, .new_request = 4, .completes_one = true},
    [CALL_MPI_Request_free] = {.completes_one = true},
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
    _Atomic long request; /* its mpi_key() */
    const struct mpi_abi *abi;
    long group;
    bool borrows_group; /* from a persistent request */
    uint32_t communicator;
} pending[PENDING_SLOTS];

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

/* Hides it from other threads, whose requests may get its handle the moment that it completes. */
static struct pending *hold(long request)
{
    return request ? swap_pending(request, request, HELD) : NULL;
}

static void release(struct pending *slot)
{
    if (!slot->borrows_group)
        mpi_free_group(slot->abi, slot->group);
    atomic_store(&slot->request, 0);
}

/* Else a later request with the same handle would be taken for that receive. */
static void forget(long request)
{
    struct pending *slot = hold(request);
    if (slot)
        release(slot);
}

void messages_forget_all(void)
{
    TABLE_EACH (slot, pending)
        if (slot->request != HELD)
            forget(slot->request);
}

static void add_pending(const struct mpi_abi *abi, long handle, long group, bool borrows_group,
                        uint32_t communicator)
{
    long request = (long)mpi_key(abi, handle);
    forget(request);
    struct pending *slot = swap_pending(request, 0, HELD);
    if (!slot) {
        mpi_free_group(abi, borrows_group ? 0 : group);
        atomic_fetch_add(&process.trace->dropped_events, 1);
        return;
    }
    slot->abi = abi;
    slot->group = group;
    slot->borrows_group = borrows_group;
    slot->communicator = communicator;
    atomic_store(&slot->request, request);
}

static int output(long pointer, int otherwise)
{
    return pointer ? *(const int *)pointer : otherwise;
}

void messages_add_request(struct thread *thread, enum trace_record kind, uint64_t key)
{
    if (thread_is_recording(thread))
        timeline_add(thread, &(struct shm_event){0, (uint32_t)(key ^ key >> 32), kind}, 1);
}

static void add_new_request(struct thread *thread, const struct mpi_abi *abi, long pointer)
{
    if (pointer)
        messages_add_request(thread, TRACE_REQUEST, mpi_key(abi, mpi_handle_at(abi, pointer, 0)));
}

/* A probed message has become a request. */
static void add_matched_receive(struct thread *thread, const struct mpi_call *call,
                                struct message_watch *watch)
{
    struct pending *slot = watch->requests[0].receive;
    long request = call->arguments[shapes[call->id].new_request];
    if (!slot || !request)
        return;
    add_pending(call->abi, mpi_handle_at(call->abi, request, 0), slot->group, false,
                slot->communicator);
    add_new_request(thread, call->abi, request);
    watch->requests[0].receive = NULL;
    atomic_store(&slot->request, 0);
}

static void add_posted_receive(struct thread *thread, const struct mpi_call *call)
{
    const struct message_shape *shape = &shapes[call->id];
    const struct mpi_abi *abi = call->abi;
    const long *a = call->arguments;
    /* Receives from MPI_PROC_NULL may all share one request. */
    int source = (int)a[call->id == CALL_MPI_Irecv ? PEER : 0];
    if (!a[shape->new_request] || mpi_is_no_process(abi, source) ||
        (shape->flag && !output(a[shape->flag], 0)))
        return;
    add_pending(abi, mpi_handle_at(abi, a[shape->new_request], 0),
                mpi_group_of_peers(abi, a[shape->communicator]), false,
                mpi_communicator_id(abi, a[shape->communicator]));
    add_new_request(thread, abi, a[shape->new_request]);
}

static void add_message(struct thread *thread, enum trace_record kind, int64_t time_ns, int peer,
                        int tag, uint64_t bytes, uint32_t communicator)
{
    const struct shm_event events[] = {{0, communicator, TRACE_COMMUNICATOR},
                                       {(int64_t)bytes, tag, TRACE_LENGTH},
                                       {time_ns, peer, kind}};
    if (peer >= 0 && thread_is_recording(thread))
        timeline_add(thread, events, COUNT_OF(events));
}

static void add_received(struct thread *thread, const struct mpi_abi *abi, long group,
                         uint32_t communicator, long status)
{
    const int *source = (const int *)(status + abi->source_offset);
    int was_cancelled = 0;
    if (status && abi->mpi->Test_cancelled(status, &was_cancelled) == 0 && !was_cancelled)
        add_message(thread, TRACE_RECEIVE, clock_ns(CLOCK_MONOTONIC),
                    mpi_world_rank(abi, group, source[0]), source[1],
                    mpi_bytes_received(abi, status), communicator);
}

static void complete(struct thread *thread, const struct mpi_call *call,
                     struct message_watch *watch, int request, int status)
{
    long statuses = call->arguments[shapes[call->id].status];
    if (!statuses || request < 0 || request >= watch->request_count)
        return;
    messages_add_request(thread, TRACE_COMPLETION, watch->requests[request].handle);
    struct pending *slot = watch->requests[request].receive;
    if (!slot)
        return;
    watch->requests[request].receive = NULL;
    add_received(thread, call->abi, slot->group, slot->communicator,
                 statuses + (long)status * call->abi->status_size);
    release(slot);
}

static void add_completions(struct thread *thread, const struct mpi_call *call,
                            struct message_watch *watch)
{
    const struct message_shape *shape = &shapes[call->id];
    const long *a = call->arguments;
    if (shape->flag && !output(a[shape->flag], 0))
        return;
    if (shape->index)
        complete(thread, call, watch, output(a[shape->index], -1), 0);
    else if (shape->indices)
        for (int i = 0;
             a[shape->indices] && i < MIN(output(a[shape->indices - 1], 0), watch->request_count);
             i++)
            complete(thread, call, watch, ((const int *)a[shape->indices])[i], i);
    else
        for (int i = 0; i < watch->request_count; i++)
            complete(thread, call, watch, i, i);
}

/* For a call that names its communicator. */
static void add_transfers(struct thread *thread, const struct mpi_call *call, int64_t start_ns)
{
    const struct message_shape *shape = &shapes[call->id];
    const long *a = call->arguments;
    long group = mpi_group_of_peers(call->abi, a[shape->communicator]);
    uint32_t communicator = mpi_communicator_id(call->abi, a[shape->communicator]);
    if (shape->send_tag)
        add_message(thread, TRACE_SEND, start_ns, mpi_world_rank(call->abi, group, (int)a[PEER]),
                    (int)a[shape->send_tag], mpi_bytes(call), communicator);
    if (shape->send_request)
        add_new_request(thread, call->abi, a[shape->send_request]);
    if (shape->status)
        add_received(thread, call->abi, group, communicator, a[shape->status]);
    mpi_free_group(call->abi, group);
}

static void add_started(struct thread *thread, const struct mpi_call *call, int64_t start_ns)
{
    for (int i = 0; i < started_count(call); i++) {
        long handle = started_handle(call, i);
        const struct persistent_request *request = persistent_find(call->abi, handle);
        if (request && request->role == SENDS)
            add_message(thread, TRACE_SEND, start_ns, request->peer, request->tag, request->bytes,
                        request->communicator);
        else if (request && request->role == RECEIVES)
            add_pending(call->abi, handle, request->group, true, request->communicator);
        messages_add_request(thread, TRACE_REQUEST, mpi_key(call->abi, handle));
    }
}

static bool make_room(struct message_watch *watch, int count)
{
    size_t bytes = count * (sizeof *watch->requests + MPI_LARGEST_STATUS);
    watch->requests = count <= REQUESTS_ON_STACK ? (void *)watch->room : own_memory_borrow(bytes);
    watch->mapped_bytes = count > REQUESTS_ON_STACK && watch->requests ? bytes : 0;
    return watch->requests;
}

void messages_before_call(const struct mpi_call *call, struct message_watch *watch)
{
    const struct message_shape *shape = &shapes[call->id];
    long *a = call->arguments, requests = a[shape->completes_list ? 1 : shape->message];
    int count = !requests ? 0 : shape->completes_list ? MAX((int)a[0], 0) : shape->completes_one;
    bool has_room = make_room(watch, count);
    bool is_followed = has_room && (shape->status || shape->message);
    watch->request_count = is_followed ? count : 0;
    for (int i = 0; i < count; i++) {
        long handle = (long)mpi_key(call->abi, mpi_handle_at(call->abi, requests, i));
        if (is_followed)
            watch->requests[i] = (struct watched_request){handle, hold(handle)};
        else
            forget(handle);
    }
    if (!has_room)
        atomic_fetch_add(&process.trace->dropped_events, 1);
    watch->given_status = a[shape->status];
    if (is_followed && shape->status && watch->given_status == call->abi->ignored_status) {
        mpi_clear_status(call->abi, watch->requests + count);
        a[shape->status] = (long)(watch->requests + count);
    }
    watch->start_ns = shape->send_tag || starts_requests(call->id) ? clock_ns(CLOCK_MONOTONIC) : 0;
}

/* After an error, there is no telling which of them are still under way. */
static void put_back_receives(const struct message_watch *watch, int error)
{
    for (int i = 0; i < watch->request_count; i++) {
        struct pending *slot = watch->requests[i].receive;
        if (slot && error)
            release(slot);
        else if (slot)
            atomic_store(&slot->request, watch->requests[i].handle);
    }
}

void messages_after_call(struct thread *thread, const struct mpi_call *call, int error,
                         struct message_watch *watch)
{
    const struct message_shape *shape = &shapes[call->id];
    long *a = call->arguments;
    bool has_communicator = !error && shape->communicator &&
                            !mpi_is_null_communicator(call->abi, a[shape->communicator]);
    if (has_communicator && shape->new_request)
        add_posted_receive(thread, call);
    else if (!error && starts_requests(call->id))
        add_started(thread, call, watch->start_ns);
    else if (has_communicator)
        add_transfers(thread, call, watch->start_ns);
    else if (!error && watch->request_count && shape->new_request)
        add_matched_receive(thread, call, watch);
    else if (!error && watch->request_count)
        add_completions(thread, call, watch);
    put_back_receives(watch, error);
    a[shape->status] = watch->given_status;
    if (watch->mapped_bytes)
        munmap(watch->requests, watch->mapped_bytes);
}
