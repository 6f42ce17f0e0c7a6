! Rank 0 waits in MPI_Barrier for rank 1. BINDING is 1 for mpif.h, 2 for mpi, 3 for mpi_f08.
program ranks
#if BINDING == 2
  use mpi
#elif BINDING == 3
  use mpi_f08
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
  integer :: rank, error
  real(8) :: start
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  start = MPI_Wtime()
  do while (rank == 1 .and. MPI_Wtime() < start + 0.4d0)
  end do
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call exchange(rank)
  call MPI_Finalize(error)
contains
  ! The bindings have their own MPI_IN_PLACE and MPI_STATUS_IGNORE.
  subroutine exchange(rank)
    integer :: rank, error, numbers(10)
    numbers = rank
    if (rank == 0) call MPI_Send(numbers, 3, MPI_INTEGER, 1, 5, MPI_COMM_WORLD, error)
    if (rank == 1) call MPI_Recv(numbers, 10, MPI_INTEGER, MPI_ANY_SOURCE, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, numbers, 4, MPI_INTEGER, MPI_COMM_WORLD, error)
  end subroutine
end program
