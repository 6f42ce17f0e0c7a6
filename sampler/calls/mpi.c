/* Wrappers for MPI. Each function is wrapped under both its names, since Fortran bindings and other
 * tools call PMPI_*; the outermost call is the one that counts. */
#include "format/table.h"
#include "sampler/calls/mpi_bytes.h"
#include "sampler/calls/mpi_messages.h"
#include "sampler/sources.h"
#include "sampler/timeline.h"

enum { AS_MPI, AS_PMPI, STATUS_WORDS = 8 };

#define SHAPE(name, bytes, ...) [CALL_MPI_##name] = {MPI_BYTES_##bytes, __VA_ARGS__},
static const struct mpi_shape shapes[] = {MPI_CALLS(SHAPE)};

#define MPI_WORDS SIX_WORDS, long a6, long a7, long a8, long a9, long a10, long a11, long a12
static int (*originals[COUNT_OF(shapes)][2])(MPI_WORDS);

/* Not in `struct thread`: a thread that is not sampled must still add the same barriers. */
static THREAD_LOCAL uintptr_t outer_sp;

static inline int pass_on(enum call_id id, int spelling, const long *a)
{
    return originals[id][spelling](a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9],
                                   a[10], a[11], a[12]);
}

static unsigned size_bin(uint64_t bytes)
{
    unsigned digits = bytes ? (63 - __builtin_clzll(bytes)) / 4 : 0;
    return MIN(digits, SIZE_BINS - 1);
}

static void synchronize(struct thread *thread, uint64_t site, enum call_id id, long communicator)
{
    uintptr_t function = (uintptr_t)originals[id][AS_PMPI];
    const struct code_range *range = thread ? code_map_find(&process.map, function) : NULL;
    if (range)
        thread->slot->syncing_for = frame_key(range->module, function - range->bias);
    int64_t start = call_begin(thread, id, true);
    pass_on(CALL_MPI_Barrier, AS_PMPI, (long[MPI_MOST_ARGUMENTS]){communicator});
    if (!thread)
        return;
    thread->slot->syncing_for = 0;
    call_count(thread, site, id, DETAIL_SYNC, call_end(thread, id, true, start), 0);
}

/* Not inlined, so that only a run with a timeline needs the stack for it. */
static __attribute__((noinline)) int pass_on_with_messages(struct thread *thread, enum call_id id,
                                                           int spelling, long *arguments)
{
    struct message_watch watch;
    messages_before_call(thread, id, arguments, &watch);
    int error = pass_on(id, spelling, arguments);
    messages_after_call(thread, id, arguments, error, &watch);
    return error;
}

static int measure(struct thread *thread, enum call_id id, int spelling, const struct frame *caller,
                   long *arguments)
{
    const struct mpi_shape *shape = &shapes[id];
    uint64_t site = thread ? call_site(thread, caller) : 0;
    if (shape->syncs && process.shm->mpi_sync && originals[CALL_MPI_Barrier][AS_PMPI])
        synchronize(thread, site, id, arguments[shape->communicator]);
    /* MPI_STATUS_IGNORE is 0 or 1, but only the status tells how much came. */
    long status[STATUS_WORDS], given = arguments[MPI_RECV_STATUS];
    if (shape->bytes == MPI_BYTES_RECEIVED && (unsigned long)given <= 1)
        arguments[MPI_RECV_STATUS] = (long)status;
    int64_t start = call_begin(thread, id, false);
    int error = thread && timeline_wants_details()
                    ? pass_on_with_messages(thread, id, spelling, arguments)
                    : pass_on(id, spelling, arguments);
    int64_t took = call_end(thread, id, false, start);
    if (thread) {
        uint64_t bytes = error || !shape->bytes ? 0 : mpi_bytes(shape, arguments);
        call_count(thread, site, id, size_bin(bytes), took, bytes);
    }
    arguments[MPI_RECV_STATUS] = given;
    return error;
}

static void save_before_abort(int code)
{
    process.shm->abort_code = code;
    process.shm->is_aborting = true;
    await_save();
}

/* These follow the order of MPI_CALLS. */
#define IS_ALWAYS_ON(id) ((id) <= CALL_MPI_Finalize)
#define IS_FILE_CALL(id) ((id) >= CALL_MPI_File_open && (id) <= CALL_MPI_File_write_at_all_end)

static int wrap(enum call_id id, int spelling, const struct frame *caller, long *arguments)
{
    if (id == CALL_MPI_Init || id == CALL_MPI_Init_thread)
        thread_add_flag(SLOT_STARTED_MPI);
    if (id == CALL_MPI_Abort)
        save_before_abort((int)arguments[1]);
    if (call_is_nested(outer_sp, caller))
        return pass_on(id, spelling, arguments);
    struct thread *thread = counting_thread();
    outer_sp = caller->sp;
    if (thread) {
        thread->wrapped_call_sp = caller->sp;
        thread->in_mpi_io = IS_FILE_CALL(id);
    }
    int error = group_is_on(CALLS_MPI) ? measure(thread, id, spelling, caller, arguments)
                                       : pass_on(id, spelling, arguments);
    if (thread)
        thread->wrapped_call_sp = 0;
    outer_sp = 0;
    return error;
}

#define DEFINE_SPELLING(wrapper, id, spelling)                                      \
    static int wrapper(MPI_WORDS)                                                   \
    {                                                                               \
        const struct frame caller = ARCH_CALLER_FRAME();                            \
        long arguments[] = {a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12}; \
        return wrap(id, spelling, &caller, arguments);                              \
    }
#define DEFINE_BOTH(name, ...)                                \
    DEFINE_SPELLING(wrap_MPI_##name, CALL_MPI_##name, AS_MPI) \
    DEFINE_SPELLING(wrap_PMPI_##name, CALL_MPI_##name, AS_PMPI)
MPI_CALLS(DEFINE_BOTH)

#define ROW(symbol, id, spelling)                                                  \
    {#symbol, (void *)wrap_##symbol, (void **)&originals[id][spelling], CALLS_MPI, \
     IS_ALWAYS_ON(id)},
#define BOTH_ROWS(name, ...) \
    ROW(MPI_##name, CALL_MPI_##name, AS_MPI) ROW(PMPI_##name, CALL_MPI_##name, AS_PMPI)
#define QUERY(symbol, field)                              \
    {                                                     \
        symbol, NULL, (void **)&(field), CALLS_MPI, false \
    }

/* The queries come first, so that they find the functions before those are redirected. */
const struct wrapper mpi_wrappers[] = {
    QUERY("PMPI_Type_size_x", mpi_queries.type_size),
    QUERY("PMPI_Get_count", mpi_queries.get_count),
    QUERY("PMPI_Comm_rank", mpi_queries.rank),
    QUERY("PMPI_Comm_size", mpi_queries.size),
    QUERY("PMPI_Comm_test_inter", mpi_queries.is_inter),
    QUERY("PMPI_Comm_remote_size", mpi_queries.remote_size),
    QUERY("ompi_mpi_comm_world", mpi_message_queries.open_mpi_world),
    QUERY("PMPI_Comm_f2c", mpi_message_queries.communicator_of_fortran),
    QUERY("PMPI_Comm_group", mpi_message_queries.group_of),
    QUERY("PMPI_Comm_remote_group", mpi_message_queries.remote_group_of),
    QUERY("PMPI_Group_translate_ranks", mpi_message_queries.translate),
    QUERY("PMPI_Group_free", mpi_message_queries.free_group),
    MPI_CALLS(BOTH_ROWS){0}};
