/* What prun knows of the MPI libraries in this process, without any MPI's header. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "sampler/calls/bindings.h"
#include "shm/call_table.h"

enum { MPI_LARGEST_STATUS = 32 };

struct mpi_abi {
    struct mpi_library *mpi; /* each library has a copy of its ABI's */
    bool has_wide_handles;   /* pointers, and not 32-bit integers */
    bool converts_constants; /* the four below are Fortran's, and C's come from MPI_*_f2c */
    int world, no_communicator, byte, no_type;
    int any_source, root; /* any other rank below 0 is MPI_PROC_NULL */
    int cartesian, graph; /* answers of MPI_Topo_test */
    long in_place, ignored_status;
    unsigned status_size, source_offset; /* the tag follows the source */
};

/* The functions that prun calls: the library's own, past any wrapper or other tool. */
#define MPI_QUERIES(X)                                                                      \
    X(Comm_rank, long communicator, int *rank)                                              \
    X(Comm_size, long communicator, int *size)                                              \
    X(Initialized, int *flag)                                                               \
    X(Finalized, int *flag)                                                                 \
    X(Type_size_x, long type, long long *size)                                              \
    X(Get_elements_x, long status, long type, long long *count)                             \
    X(Test_cancelled, long status, int *flag)                                               \
    X(Comm_test_inter, long communicator, int *flag)                                        \
    X(Comm_remote_size, long communicator, int *size)                                       \
    X(Comm_group, long communicator, long *group)                                           \
    X(Comm_remote_group, long communicator, long *group)                                    \
    X(Group_translate_ranks, long from, int count, const int *ranks, long to, int *results) \
    X(Group_size, long group, int *size)                                                    \
    X(Group_free, long *group)

/* Only some libraries have these. */
#define OPTIONAL_MPI_QUERIES(X)                                             \
    X(Abi_get_version, int *major, int *minor)                              \
    X(Group_from_session_pset, long session, const char *name, long *group) \
    X(Win_get_group, long window, long *group)                              \
    X(Topo_test, long communicator, int *kind)                              \
    X(Cartdim_get, long communicator, int *dimensions)                      \
    X(Graph_neighbors_count, long communicator, int rank, int *count)       \
    X(Dist_graph_neighbors_count, long communicator, int *in, int *out, int *is_weighted)

#define DECLARE_QUERY(name, ...) int (*name)(__VA_ARGS__);
struct mpi_library {
    MPI_QUERIES(DECLARE_QUERY)
    OPTIONAL_MPI_QUERIES(DECLARE_QUERY)
    long (*Comm_f2c)(int communicator);
    long (*Type_f2c)(int type);
    void *originals[CALL_MPI_Comm_size + 1]; /* by their PMPI names; MPI_CALLS ends with that one */

    const struct link_map *map;
    /* Each ABI's mpi.h has a macro that names a function of its own, which its libraries export. */
    bool has_mark_of_mpich, has_mark_of_open_mpi;
    bool has_layer; /* another library stands between it and the program */
    _Atomic bool start_reached_it, saw_translation;
    struct mpi_abi abi;
    const struct mpi_abi *_Atomic decision;
};

/* The library that serves the definer's MPI functions: itself, or for a tool the first MPI behind
 * it. Call it before they are wrapped. NULL if there are too many. */
struct mpi_library *mpi_library_of(const struct definer *definer);

/* NULL unless there is evidence that the program's handles are those of a known ABI. */
const struct mpi_abi *mpi_abi(struct mpi_library *mpi);
/* For each PMPI_Init and its kin that is about to run in the library, nested ones too. */
void mpi_abi_note_start(struct mpi_library *mpi);
/* For a layer that was seen to give the library other handles than the program's. */
void mpi_abi_note_translation(struct mpi_library *mpi);

/* Tells a handle from those of other libraries too. 0 for a handle of 0. */
uint64_t mpi_key(const struct mpi_abi *abi, long handle);
long mpi_handle(const struct mpi_abi *abi, long argument);
long mpi_handle_at(const struct mpi_abi *abi, long array, int index);
/* Makes it the status of no message. */
void mpi_clear_status(const struct mpi_abi *abi, void *status);

/* These are only for an MPI that is running. */
long mpi_world(const struct mpi_abi *abi);
long mpi_byte(const struct mpi_abi *abi);
bool mpi_is_null_communicator(const struct mpi_abi *abi, long argument);
bool mpi_is_null_type(const struct mpi_abi *abi, long argument);

static inline bool mpi_is_no_process(const struct mpi_abi *abi, int rank)
{
    return rank < 0 && rank != abi->any_source && rank != abi->root;
}
