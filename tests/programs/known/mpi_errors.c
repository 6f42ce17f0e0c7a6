/* Bad arguments, for one rank. It prints what each call returned, and how often a handler ran. */
#include <mpi.h>

#include "../burn.h"

static int numbers[4], handled;

static void count_error(MPI_Comm *communicator, int *code, ...)
{
    handled++;
}

static void show(const char *call, int code)
{
    int class;
    MPI_Error_class(code, &class);
    printf("%s: class %d, handled %d times\n", call, class, handled);
    handled = 0;
}

#define SHOW(call) show(#call, call)

/* While errors on any other communicator are still fatal. */
static void on_one_communicator(MPI_Comm own)
{
    MPI_Request request;
    SHOW(MPI_Send(numbers, 1, MPI_DATATYPE_NULL, 0, 0, own));
    SHOW(MPI_Isend(numbers, 1, MPI_DATATYPE_NULL, 0, 0, own, &request));
    SHOW(MPI_Send(numbers, 1, MPI_INT, 99, 0, own));
    SHOW(MPI_Send(numbers, 1, MPI_INT, 0, -7, own));
    SHOW(MPI_Send(numbers, -1, MPI_INT, 0, 0, own));
    SHOW(MPI_Recv(numbers, 1, MPI_DATATYPE_NULL, 0, 0, own, MPI_STATUS_IGNORE));
    SHOW(MPI_Recv(numbers, 1, MPI_INT, MPI_PROC_NULL, 0, own, NULL));
    SHOW(MPI_Recv(numbers, 1, MPI_INT, MPI_PROC_NULL, 0, own, MPI_STATUS_IGNORE));
    SHOW(MPI_Irecv(numbers, 1, MPI_INT, MPI_PROC_NULL, 0, own, &request));
    SHOW(MPI_Wait(&request, MPI_STATUS_IGNORE));
    SHOW(MPI_Irecv(numbers, 1, MPI_INT, 0, 0, own, NULL));
    SHOW(MPI_Bcast(numbers, 1, MPI_DATATYPE_NULL, 0, own));
    SHOW(MPI_Bcast(numbers, 1, MPI_INT, 99, own));
}

static void on_no_communicator(void)
{
    SHOW(MPI_Send(numbers, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
    SHOW(MPI_Sendrecv_replace(numbers, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_NULL, MPI_STATUS_IGNORE));
    SHOW(MPI_Barrier(MPI_COMM_NULL));
    SHOW(MPI_Bcast(numbers, 1, MPI_INT, 0, MPI_COMM_NULL));
    SHOW(MPI_Wait(NULL, MPI_STATUS_IGNORE));
}

static void make_errors(MPI_Errhandler handler)
{
    MPI_Comm own;
    MPI_Comm_dup(MPI_COMM_WORLD, &own);
    MPI_Comm_set_errhandler(own, handler);
    on_one_communicator(own);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    on_no_communicator();
    MPI_Finalize();
}

static void returned(char **arguments)
{
    MPI_Init(NULL, NULL);
    make_errors(MPI_ERRORS_RETURN);
}

static void own_handler(char **arguments)
{
    MPI_Errhandler handler;
    MPI_Init(NULL, NULL);
    MPI_Comm_create_errhandler(count_error, &handler);
    make_errors(handler);
}

static void before_init(char **arguments)
{
    MPI_Bcast(numbers, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

static void after_finalize(char **arguments)
{
    MPI_Init(NULL, NULL);
    MPI_Finalize();
    MPI_Send(numbers, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

RUN_CASES(CASE(returned), CASE(own_handler), CASE(before_init), CASE(after_finalize))
