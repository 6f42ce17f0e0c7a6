/* Another tool on the PMPI interface. */
#include <mpi.h>
#include <stdio.h>

static int reductions;

int MPI_Init(int *argc, char ***argv)
{
    return PMPI_Init(argc, argv);
}

int MPI_Comm_rank(MPI_Comm communicator, int *rank)
{
    return PMPI_Comm_rank(communicator, rank);
}

int MPI_Allreduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm communicator)
{
    int error = PMPI_Allreduce(out, in, count, type, operation, communicator);
    reductions++;
    return error;
}

int MPI_Finalize(void)
{
    printf("the tool saw %d\n", reductions);
    return PMPI_Finalize();
}
