/* An MPI with handles and constants of its own, for one rank. It ends the program at any call that
 * the program did not make. With -DPROGRAM this is that program; with -DUNDER=PREFIX the library is
 * a layer that starts MPICH, and asks it for the rank, by the names with that prefix. */
#include <dlfcn.h>

#include "../burn.h"

enum { WORLD = 7, DOUBLE = 3, MPICH_WORLD = 0x44000000 };

int MPI_Init(int *argc, char ***argv);
int MPI_Comm_rank(int communicator, int *rank);
int MPI_Send(const void *buffer, int count, int type, int peer, int tag, int communicator);
int MPI_Recv(void *buffer, int count, int type, int peer, int tag, int communicator, void *status);
int MPI_Bcast(void *buffer, int count, int type, int root, int communicator);
int MPI_Finalize(void);

#ifdef PROGRAM
int main(void)
{
    double numbers[4] = {0};
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    for (int i = 0; i < 3; i++) {
        MPI_Send(numbers, 4, DOUBLE, rank, 0, WORLD);
        MPI_Recv(numbers, 4, DOUBLE, rank, 0, WORLD, NULL);
        MPI_Bcast(numbers, 4, DOUBLE, 0, WORLD);
    }
    return MPI_Finalize();
}
#else
#ifdef UNDER
#define UNDER_IT(name) \
    ((int (*)(long, void *))dlsym(dlopen("libmpich.so.12", RTLD_NOW), UNDER #name))
#else
#define UNDER_IT(name) serial
static int serial(long handle, int *answer)
{
    return answer ? *answer = 0 : 0;
}

/* All that prun would ask of an MPI that it knew. */
#define FORBID(name)        \
    void PMPI_##name(void); \
    void PMPI_##name(void)  \
    {                       \
        abort();            \
    }
/* clang-format off */
FORBID(Initialized) FORBID(Finalized) FORBID(Type_size_x) FORBID(Get_elements_x) FORBID(Get_count)
FORBID(Test_cancelled) FORBID(Comm_rank) FORBID(Comm_size) FORBID(Comm_test_inter)
FORBID(Comm_remote_size) FORBID(Comm_group) FORBID(Comm_remote_group) FORBID(Group_translate_ranks)
FORBID(Group_size) FORBID(Group_free) FORBID(Comm_f2c) FORBID(Type_f2c) FORBID(Barrier)
/* clang-format on */
#endif

int MPI_Init(int *argc, char ***argv)
{
    return UNDER_IT(Init)(0, NULL);
}

int MPI_Comm_rank(int communicator, int *rank)
{
    int error = UNDER_IT(Comm_rank)(MPICH_WORLD, rank);
    KEEP_FRAME();
    return error;
}

int MPI_Send(const void *buffer, int count, int type, int peer, int tag, int communicator)
{
    return 0;
}

int MPI_Recv(void *buffer, int count, int type, int peer, int tag, int communicator, void *status)
{
    REQUIRE(!status);
    return 0;
}

int MPI_Bcast(void *buffer, int count, int type, int root, int communicator)
{
    return 0;
}

int MPI_Finalize(void)
{
    return UNDER_IT(Finalize)(0, NULL);
}
#endif
