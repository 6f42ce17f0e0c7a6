/* What prun knows of the MPI library in this process, without any MPI's header. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "shm/call_table.h"

enum { MPI_LARGEST_STATUS = 32 };

struct mpi_abi {
    bool has_wide_handles;   /* pointers, and not 32-bit integers */
    bool converts_constants; /* the four below are Fortran's, and C's come from MPI_*_f2c */
    int world, no_communicator, byte, no_type;
    int any_source, root; /* any other rank below 0 is MPI_PROC_NULL */
    long in_place, ignored_status;
    unsigned status_size, source_offset; /* the tag follows the source */
};

/* Any function may have a form for large counts; one that has none is just not found. */
enum mpi_spelling { AS_MPI, AS_PMPI, AS_LARGE_MPI, AS_LARGE_PMPI, MPI_SPELLINGS };

/* The functions that prun calls and does not wrap: the library's own, past any other tool. */
#define MPI_QUERIES(X)                                                                      \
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

#define DECLARE_QUERY(name, ...) int (*name)(__VA_ARGS__);
extern struct mpi_library {
    MPI_QUERIES(DECLARE_QUERY)
    /* Only some libraries have these. */
    int (*Abi_get_version)(int *major, int *minor);
    int (*Group_from_session_pset)(long session, const char *name, long *group);
    long (*Comm_f2c)(int communicator);
    long (*Type_f2c)(int type);
    /* Each ABI's mpi.h has a macro that names one of these, so its libraries must export it. */
    void *mark_of_mpich, *mark_of_open_mpi;
    void *wrapped[CALL_MPI_Comm_size + 1][MPI_SPELLINGS]; /* MPI_CALLS ends with that one */
} mpi;

/* NULL unless there is evidence that the program's handles are those of a known ABI. */
const struct mpi_abi *mpi_abi(void);
/* For each MPI_Init and its kin that is about to run, nested ones too. */
void mpi_abi_note_start(const void *function);
/* For a layer that was seen to give the library other handles than the program's. */
void mpi_abi_note_translation(void);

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
