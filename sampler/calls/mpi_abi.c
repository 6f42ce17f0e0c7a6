#include "sampler/calls/mpi_abi.h"

#include <stdatomic.h>
#include <string.h>

#include "base/table.h"

enum { MOST_LIBRARIES = 16 };

/* Also that of Intel MPI, Cray MPICH and MVAPICH. */
static const struct mpi_abi mpich = {
    .world = 0x44000000,
    .no_communicator = 0x04000000,
    .byte = 0x4c00010d,
    .no_type = 0x0c000000,
    .any_source = -2,
    .root = -3,
    .cartesian = 2,
    .graph = 1,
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
    .cartesian = 1,
    .graph = 2,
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
    .cartesian = 211,
    .graph = 212,
    .in_place = 1,
    .status_size = 32,
};

static const struct mpi_abi unknown;

static struct mpi_library libraries[MOST_LIBRARIES];

static void look_up_functions(struct mpi_library *mpi, const struct definer *definer)
{
#define LOOK_UP(name, ...) \
    *(void **)&mpi->name = dynamic_symbols_find(&definer->symbols, "PMPI_" #name);
    MPI_QUERIES(LOOK_UP)
    OPTIONAL_MPI_QUERIES(LOOK_UP)
    LOOK_UP(Comm_f2c, 0)
    LOOK_UP(Type_f2c, 0)
    mpi->has_mark_of_mpich = dynamic_symbols_find(&definer->symbols, "MPIR_Dup_fn");
    mpi->has_mark_of_open_mpi = dynamic_symbols_find(&definer->symbols, "OMPI_C_MPI_COMM_DUP_FN");
    mpi->map = definer->map;
    mpi->decision = NULL;
}

/* An MPI defines PMPI_Comm_rank. What comes before the first one is a tool or a layer over it. What
 * comes later without that function, such as a plugin's serial stub, has nothing to do with it. */
struct mpi_library *mpi_library_of(const struct definer *definer)
{
    const void *comm_rank = dynamic_symbols_find(&definer->symbols, "PMPI_Comm_rank");
    if (!comm_rank && !libraries[0].map) {
        libraries[0].has_layer |= dynamic_symbols_find(&definer->symbols, "MPI_Comm_rank") != NULL;
        return &libraries[0];
    }
    TABLE_EACH (mpi, libraries)
        if (!mpi->map || mpi->map == definer->map) {
            /* Once it is wrapped, its table no longer has its own functions. */
            if (!bindings_hold_entry(comm_rank))
                look_up_functions(mpi, definer);
            return mpi;
        }
    return NULL;
}

/* What stands between the program and the library is a tool if it goes through PMPI_Init. If not,
 * it may be a layer that has loaded the library for itself, and has handles of its own. */
static bool program_has_librarys_handles(const struct mpi_library *mpi)
{
    return !mpi->saw_translation && (!mpi->has_layer || mpi->start_reached_it);
}

/* The library's name and version string are no evidence: a layer passes on those of the MPI under
 * it, and one MPI comes in several ABIs. */
static const struct mpi_abi *decide(const struct mpi_library *mpi)
{
#define AND_HAS(name, ...) &&mpi->name
    int major = -1, minor;
    if (!(program_has_librarys_handles(mpi) MPI_QUERIES(AND_HAS)))
        return &unknown;
    /* It takes no handle and works at any time. A library with an ABI of its own answers -1. */
    if (mpi->Abi_get_version && mpi->Abi_get_version(&major, &minor) == 0 && major != -1)
        return major == 1 ? &standard : &unknown;
    bool is_open_mpi = mpi->has_mark_of_open_mpi && mpi->Comm_f2c && mpi->Type_f2c;
    return mpi->has_mark_of_mpich == is_open_mpi ? &unknown : is_open_mpi ? &open_mpi : &mpich;
}

const struct mpi_abi *mpi_abi(struct mpi_library *mpi)
{
    const struct mpi_abi *decision = mpi ? mpi->decision : &unknown;
    if (!decision) {
        struct mpi_abi copy = *(decision = decide(mpi));
        copy.mpi = mpi;
        mpi->abi = copy;
        mpi->decision = decision;
    }
    return decision == &unknown ? NULL : &mpi->abi;
}

void mpi_abi_note_start(struct mpi_library *mpi)
{
    mpi->start_reached_it = true;
    mpi->decision = NULL;
}

void mpi_abi_note_translation(struct mpi_library *mpi)
{
    mpi->saw_translation = true;
    mpi->decision = &unknown;
}

uint64_t mpi_key(const struct mpi_abi *abi, long handle)
{
    return handle ? (uint64_t)handle ^ (uint64_t)(abi->mpi - libraries) << 52 : 0;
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
    return constant(abi, abi->mpi->Comm_f2c, abi->world);
}

long mpi_byte(const struct mpi_abi *abi)
{
    return constant(abi, abi->mpi->Type_f2c, abi->byte);
}

bool mpi_is_null_communicator(const struct mpi_abi *abi, long argument)
{
    long handle = mpi_handle(abi, argument);
    return !handle || handle == constant(abi, abi->mpi->Comm_f2c, abi->no_communicator);
}

bool mpi_is_null_type(const struct mpi_abi *abi, long argument)
{
    long handle = mpi_handle(abi, argument);
    return !handle || handle == constant(abi, abi->mpi->Type_f2c, abi->no_type);
}
