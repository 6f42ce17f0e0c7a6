/* Another tool on the PMPI interface. */
#include <mpi.h>
#include <stdio.h>

static int reductions;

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
