/* Wrappers for MPI. Each function is wrapped under all its names, since Fortran bindings and other
 * tools call PMPI_*; the outermost call is the one that counts. */
#include "base/table.h"
#include "sampler/calls/mpi_communicators.h"
#include "sampler/calls/mpi_files.h"
#include "sampler/calls/mpi_messages.h"
#include "sampler/calls/mpi_peers.h"
#include "sampler/calls/mpi_persistent.h"
#include "sampler/calls/mpi_world.h"
#include "sampler/core/timeline.h"
#include "sampler/core/triggers.h"

/* A function's variants. Any may have a form for large counts; one that has none is not found. */
enum { AS_PMPI = 1, AS_LARGE = 2 };

#define SHAPE(name, bytes, ...) [CALL_MPI_##name] = {MPI_BYTES_##bytes, __VA_ARGS__},
static const struct mpi_shape shapes[] = {MPI_CALLS(SHAPE)};

/* These follow the order of MPI_CALLS. */
#define STARTS_MPI(id) ((id) <= CALL_MPI_Session_init)
#define IS_ALWAYS_ON(id) ((id) <= CALL_MPI_Finalize)
#define IS_FILE_CALL(id) ((id) >= CALL_MPI_File_open && (id) <= CALL_MPI_File_write_at_all_end)

_Static_assert(COUNT_OF(shapes) == CALL_MPI_Comm_size + 1, "MPI_CALLS ends with Comm_size");

/* Not in `struct thread`: a thread that is not sampled must still add the same barriers. */
static THREAD_LOCAL struct {
    uintptr_t sp;
    enum call_id id;
    uint32_t first_argument;
    struct mpi_library *mpi;
} outer;

static inline int pass_on(const struct mpi_call *call)
{
    const long *a = call->arguments;
    return call->original(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                          a[12]);
}

static unsigned size_bin(uint64_t bytes)
{
    unsigned digits = bytes ? (63 - __builtin_clzll(bytes)) / 4 : 0;
    return MIN(digits, SIZE_BINS - 1);
}

/* The error of a call without a communicator is to be that call's own, and raised once. */
static bool can_synchronize(const struct mpi_call *call)
{
    return call->abi->mpi->originals[CALL_MPI_Barrier] && mpi_is_running(call->abi) &&
           !mpi_is_null_communicator(call->abi, call->arguments[call->shape->communicator]);
}

/* Before a call begins, so that a sample inside it finds its site. */
static void trace_caller(struct thread *thread, const struct call_path *path)
{
    if (timeline_wants_details() && thread && thread_is_recording(thread))
        timeline_add(thread, &(struct shm_event){0, path->node, TRACE_CALLER}, 1);
}

static void synchronize(struct thread *thread, const struct call_path *path,
                        const struct mpi_call *call)
{
    uintptr_t function = (uintptr_t)call->abi->mpi->originals[call->id];
    const struct code_range *range = thread ? code_map_find(&process.map, function) : NULL;
    if (range)
        thread->slot->syncing_for = frame_key(range->module, function - range->bias);
    struct shm_call *entry =
        thread ? call_count(thread, path, call->id, mpi_detail(BIN_OF_SYNC, 0)) : NULL;
    int64_t start = call_begin(thread, call->id, true);
    long arguments[MPI_MOST_ARGUMENTS] = {call->arguments[call->shape->communicator]};
    pass_on(&(struct mpi_call){.original = call->abi->mpi->originals[CALL_MPI_Barrier],
                               .arguments = arguments});
    if (!thread)
        return;
    thread->slot->syncing_for = 0;
    call_add_result(entry, call_end(thread, call->id, true, start), 0);
}

/* Not inlined, so that only a run with a timeline needs the stack for it. */
static __attribute__((noinline)) int pass_on_with_messages(struct thread *thread,
                                                           const struct mpi_call *call)
{
    struct message_watch watch;
    messages_before_call(call, &watch);
    int error = pass_on(call);
    messages_after_call(thread, call, error, &watch);
    return error;
}

/* For a call that succeeded. A persistent request's bytes count each time that it is started. */
static uint64_t bytes_moved(const struct mpi_call *call)
{
    if (starts_requests(call->id))
        return started_bytes(call);
    return call->shape->bytes && !makes_persistent_request(call->id) ? mpi_bytes(call) : 0;
}

/* A call is first counted as one without bytes, since they are only known once it has returned. */
static void count_result(struct thread *thread, const struct call_path *path,
                         const struct mpi_call *call, struct shm_call *entry, uint32_t file_before,
                         int64_t took, bool is_known)
{
    uint64_t bytes = is_known ? bytes_moved(call) : 0;
    uint32_t file =
        is_known && IS_FILE_CALL(call->id) ? mpi_file_after_call(call, file_before) : file_before;
    if (entry && (size_bin(bytes) || file != file_before)) {
        call_add(entry, &entry->calls, -1);
        entry = call_count(thread, path, call->id, mpi_detail(size_bin(bytes), file));
    }
    call_add_result(entry, took, bytes);
    if (entry && is_known && (call->shape->peer != NO || starts_requests(call->id)))
        peers_count(call, bytes);
}

static int measure(struct thread *thread, const struct call_path *path, const struct mpi_call *call)
{
    trace_caller(thread, path);
    if (call->abi && call->shape->syncs && process.shm->mpi_sync && can_synchronize(call))
        synchronize(thread, path, call);
    /* Only the status tells how much came. */
    long status[MPI_LARGEST_STATUS / sizeof(long)], given = call->arguments[MPI_RECV_STATUS];
    if (call->abi && call->shape->bytes == MPI_BYTES_RECEIVED &&
        given == call->abi->ignored_status) {
        mpi_clear_status(call->abi, status);
        call->arguments[MPI_RECV_STATUS] = (long)status;
    }
    bool follows_communicators = process.trace && call->abi;
    if (follows_communicators)
        communicators_before_call(call);
    uint32_t file = thread && call->abi && IS_FILE_CALL(call->id) ? mpi_file_before_call(call) : 0;
    struct shm_call *entry =
        thread ? call_count(thread, path, call->id, mpi_detail(0, file)) : NULL;
    int64_t start = call_begin(thread, call->id, false);
    int error = thread && call->abi && timeline_wants_details()
                    ? pass_on_with_messages(thread, call)
                    : pass_on(call);
    if (follows_communicators && !error)
        communicators_after_call(thread, call);
    int64_t took = call_end(thread, call->id, false, start);
    if (thread)
        count_result(thread, path, call, entry, file, took, !error && call->abi);
    call->arguments[MPI_RECV_STATUS] = given;
    return error;
}

/* The evidence of the ABI is only complete once MPI has started. */
static int follow(struct thread *thread, const struct call_path *path, struct mpi_library *mpi,
                  struct mpi_call *call)
{
    enum { NEW_SESSION = 2 };
    const long *a = call->arguments;
    call->abi = STARTS_MPI(call->id) ? NULL : mpi_abi(mpi);
    if (call->abi && call->id == CALL_MPI_Session_finalize && a[0]) {
        messages_forget_all();
        persistent_release_groups();
        mpi_remove_session(call->abi, mpi_handle_at(call->abi, a[0], 0));
    }
    if (call->abi && call->id == CALL_MPI_Request_free)
        persistent_remove(call);
    int error = measure(thread, path, call);
    const struct mpi_abi *abi = call->abi ? call->abi : mpi_abi(mpi);
    if (!abi)
        process.shm->notices[NOTICE_UNKNOWN_MPI] = true;
    else if (call->id == CALL_MPI_Session_init && !error)
        mpi_add_session(abi, mpi_handle_at(abi, a[NEW_SESSION], 0));
    else if (call->abi && makes_persistent_request(call->id) && !error)
        persistent_add(call);
    return error;
}

/* prun's own questions to the library are inside the call too, with the locks that they take. */
#define DEFINE_OUTERMOST(name, family)                                                            \
    CALLS_ORIGINALS_OF(family)                                                                    \
    static int name(struct thread *thread, const struct call_path *path, struct mpi_library *mpi, \
                    struct mpi_call *call)                                                        \
    {                                                                                             \
        int error = group_is_on(CALLS_MPI) ? follow(thread, path, mpi, call) : pass_on(call);     \
        KEEP_FRAME();                                                                             \
        return error;                                                                             \
    }
DEFINE_OUTERMOST(communicate, MPI)
DEFINE_OUTERMOST(use_file, MPI_IO)

static void save_before_abort(int code)
{
    process.shm->abort_code = code;
    process.shm->is_aborting = true;
    await_save();
}

static void note_start(void)
{
    if (!process.shm->mpi_start_ns)
        process.shm->mpi_start_ns = clock_ns(CLOCK_REALTIME);
    process.shm->mpi_end_ns = 0;
}

/* Callbacks nest other calls, but only a layer nests this question in itself. */
static void look_for_translation(enum call_id id, long communicator)
{
    if ((id == CALL_MPI_Comm_rank || id == CALL_MPI_Comm_size) && id == outer.id &&
        (uint32_t)communicator != outer.first_argument && outer.mpi)
        mpi_abi_note_translation(outer.mpi);
}

static long wrap(struct wrapped_call *wrapped)
{
    const struct binding *binding = wrapped->binding;
    const struct frame *caller = &wrapped->caller;
    struct mpi_library *mpi = binding->context;
    enum call_id id = binding->function->id;
    long arguments[MPI_MOST_ARGUMENTS];
    /* One at a time, as they were just stored: a wider load would wait for those stores. */
    for (int i = 0; i < ARGUMENT_REGISTERS; i++)
        arguments[i] = ((const volatile long *)wrapped->registers)[i];
    memcpy(arguments + ARGUMENT_REGISTERS, (const void *)caller->sp,
           sizeof arguments - sizeof wrapped->registers);
    struct mpi_call call = {id, &shapes[id],
                            .has_large_counts = binding->function->variant & AS_LARGE,
                            .original = binding->original, .arguments = arguments};
    if (STARTS_MPI(id))
        thread_add_flag(SLOT_STARTED_MPI);
    if (STARTS_MPI(id) && mpi && binding->definer == mpi->map &&
        binding->function->variant & AS_PMPI)
        mpi_abi_note_start(mpi);
    if (id == CALL_MPI_Abort)
        save_before_abort((int)arguments[1]);
    /* Libraries free their own communicators in callbacks, which are nested calls. */
    if (frees_group_of_peers(id))
        peers_forget_handle(mpi_abi(mpi), arguments[0]);
    struct thread *thread = process.calls ? counting_thread() : NULL;
    struct call_path path =
        thread ? call_path_of(thread, caller, INSIDE_ANY_MPI) : (struct call_path){0};
    if (thread ? path.inside & INSIDE_ANY_MPI : caller->sp < outer.sp) {
        look_for_translation(id, arguments[0]);
        return pass_on(&call);
    }
    outer.sp = caller->sp;
    outer.id = id;
    outer.mpi = mpi;
    outer.first_argument = arguments[0];
    enum call_family family = IS_FILE_CALL(id) ? FAMILY_MPI_IO : FAMILY_MPI;
    if (thread) {
        thread->open_calls[family] = caller->sp;
        /* An error handler may have jumped out of a barrier. */
        atomic_store_explicit(&thread->slot->syncing_for, 0, memory_order_relaxed);
    }
    if (id == CALL_MPI_Finalize)
        process.shm->mpi_end_ns = clock_ns(CLOCK_REALTIME);
    int error = (family == FAMILY_MPI ? communicate : use_file)(thread, &path, mpi, &call);
    if (STARTS_MPI(id))
        note_start();
    if (thread)
        thread->open_calls[family] = 0;
    outer.sp = 0;
    return error;
}

static bool note_library(struct binding *binding, const struct definer *definer)
{
    static const struct link_map *last_definer;
    static unsigned last_id;
    static struct mpi_library *mpi;
    /* A library's functions come in the table's order, so it is looked into once. */
    if (definer->map != last_definer || binding->function->id < last_id)
        mpi = mpi_library_of(definer);
    last_definer = definer->map;
    last_id = binding->function->id;
    binding->context = mpi;
    if (mpi && mpi->map == definer->map && binding->function->variant == AS_PMPI)
        mpi->originals[binding->function->id] = binding->original;
    return true;
}

#define ROW(symbol, id, variant) {symbol, id, variant, IS_ALWAYS_ON(id)},
#define ROWS(name, ...)                               \
    ROW("MPI_" #name, CALL_MPI_##name, 0)             \
    ROW("PMPI_" #name, CALL_MPI_##name, AS_PMPI)      \
    ROW("MPI_" #name "_c", CALL_MPI_##name, AS_LARGE) \
    ROW("PMPI_" #name "_c", CALL_MPI_##name, AS_LARGE | AS_PMPI)
static const struct wrapped_function functions[] = {MPI_CALLS(ROWS){0}};

const struct wrapper_family mpi_family = {functions, wrap, CALLS_MPI, note_library};
