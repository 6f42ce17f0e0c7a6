! loops VECTOR_SECONDS SCALAR_SECONDS: as loops.c.
program loops
  implicit none
  real(8), allocatable :: a(:), b(:)
  real(8) :: seconds(2)
  character(32) :: word
  integer :: i
  do i = 1, 2
    call get_command_argument(i, word)
    read (word, *) seconds(i)
  end do
  allocate (a(1022 + command_argument_count()), source=1d0)
  allocate (b, source=a)
  call relax(a, b, size(a), seconds)
  if (a(2) < 0) error stop
end program

subroutine relax(a, b, length, seconds)
  implicit none
  integer, intent(in) :: length
  real(8), intent(inout) :: a(length)
  real(8), intent(in) :: b(length), seconds(2)
  real(8), parameter :: longest_step = 0.005d0 ! as in burn.h
  real(8) :: left, last, now
  integer :: pass, i
  call cpu_time(last)
  left = seconds(1)
  do while (left > 0)
    do pass = 1, length / 5 ! around the vector loop
      do i = 1, length ! vector loop
        a(i) = 0.5d0 * a(i) + b(i)
      end do
    end do
    call cpu_time(now)
    left = left - min(now - last, longest_step)
    last = now
  end do
  left = seconds(2)
  do while (left > 0)
    do pass = 1, length / 5 ! around the scalar loop
      do i = 2, length ! scalar loop
        a(i) = b(i) / (1 + a(i - 1))
      end do
    end do
    call cpu_time(now)
    left = left - min(now - last, longest_step)
    last = now
  end do
end subroutine
