#include "sampler/calls/mpi_abi.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

struct mpi_library mpi;

/* Also that of Intel MPI, Cray MPICH and MVAPICH. */
static const struct mpi_abi mpich = {
    .world = 0x44000000,
    .no_communicator = 0x04000000,
    .byte = 0x4c00010d,
    .no_type = 0x0c000000,
    .any_source = -2,
    .root = -3,
    .in_place = -1,
    .ignored_status = 1,
    .status_size = 20,
    .source_offset = 8,
};

static const struct mpi_abi open_mpi = {
    .has_wide_handles = true,
    .converts_constants = true,
    .world = 0,
    .no_communicator = 2,
    .byte = 1,
    .no_type = 0,
    .any_source = -1,
    .root = -4,
    .in_place = 1,
    .status_size = 24,
};

/* Version 1 of the MPI standard's own. */
static const struct mpi_abi standard = {
    .has_wide_handles = true,
    .world = 0x101,
    .no_communicator = 0x100,
    .byte = 0x247,
    .no_type = 0x200,
    .any_source = -1,
    .root = -4,
    .in_place = 1,
    .status_size = 32,
};

static const struct mpi_abi unknown;

static const struct mpi_abi *_Atomic decision;
static _Atomic bool start_reached_library, saw_translation;

/* "The library" is the first that defines PMPI_Comm_rank. */
static bool is_in_library(const void *function)
{
    Dl_info found, library;
    const void *comm_rank = mpi.wrapped[CALL_MPI_Comm_rank][AS_PMPI];
    return function && comm_rank && dladdr(function, &found) && dladdr(comm_rank, &library) &&
           found.dli_fbase == library.dli_fbase;
}

/* What stands between the program and the library is a tool if it goes through PMPI_Init. If not,
 * it may be a layer that has loaded the library for itself, and has handles of its own. */
static bool program_has_librarys_handles(void)
{
    return !saw_translation &&
           (is_in_library(mpi.wrapped[CALL_MPI_Comm_rank][AS_MPI]) || start_reached_library);
}

static bool has_all_queries(void)
{
#define AND_HAS(name, ...) &&is_in_library((void *)mpi.name)
    return is_in_library(mpi.wrapped[CALL_MPI_Comm_size][AS_PMPI]) MPI_QUERIES(AND_HAS);
}

/* The library's name and version string are no evidence: a layer passes on those of the MPI under
 * it, and one MPI comes in several ABIs. */
static const struct mpi_abi *decide(void)
{
    int major = -1, minor;
    if (!program_has_librarys_handles() || !has_all_queries())
        return &unknown;
    /* It takes no handle and works at any time. A library with an ABI of its own answers -1. */
    if (is_in_library((void *)mpi.Abi_get_version) && mpi.Abi_get_version(&major, &minor) == 0 &&
        major != -1)
        return major == 1 ? &standard : &unknown;
    bool is_mpich = is_in_library(mpi.mark_of_mpich);
    bool is_open_mpi = is_in_library(mpi.mark_of_open_mpi) && is_in_library((void *)mpi.Comm_f2c) &&
                       is_in_library((void *)mpi.Type_f2c);
    return is_mpich == is_open_mpi ? &unknown : is_mpich ? &mpich : &open_mpi;
}

const struct mpi_abi *mpi_abi(void)
{
    const struct mpi_abi *abi = decision;
    if (!abi)
        decision = abi = decide();
    return abi == &unknown ? NULL : abi;
}

void mpi_abi_note_start(const void *function)
{
    if (is_in_library(function))
        start_reached_library = true;
    decision = NULL;
}

void mpi_abi_note_translation(void)
{
    saw_translation = true;
    decision = &unknown;
}

/* The upper half of a register that holds an int is junk. */
long mpi_handle(const struct mpi_abi *abi, long argument)
{
    return abi->has_wide_handles ? argument : (uint32_t)argument;
}

long mpi_handle_at(const struct mpi_abi *abi, long array, int index)
{
    return abi->has_wide_handles ? ((const long *)array)[index] : ((const uint32_t *)array)[index];
}

void mpi_clear_status(const struct mpi_abi *abi, void *status)
{
    memset(status, 0, abi->status_size);
    memcpy((char *)status + abi->source_offset, &abi->any_source, sizeof abi->any_source);
}

static long constant(const struct mpi_abi *abi, long (*from_fortran)(int), int value)
{
    return abi->converts_constants ? from_fortran(value) : value;
}

long mpi_world(const struct mpi_abi *abi)
{
    return constant(abi, mpi.Comm_f2c, abi->world);
}

long mpi_byte(const struct mpi_abi *abi)
{
    return constant(abi, mpi.Type_f2c, abi->byte);
}

bool mpi_is_null_communicator(const struct mpi_abi *abi, long argument)
{
    long handle = mpi_handle(abi, argument);
    return !handle || handle == constant(abi, mpi.Comm_f2c, abi->no_communicator);
}

bool mpi_is_null_type(const struct mpi_abi *abi, long argument)
{
    long handle = mpi_handle(abi, argument);
    return !handle || handle == constant(abi, mpi.Type_f2c, abi->no_type);
}
