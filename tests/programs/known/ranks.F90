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
  call MPI_Finalize(error)
end program
