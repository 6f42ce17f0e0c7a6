! 50%, 30% and 20% of one second: in a module, outside one, and inside the program.
module physics
  implicit none
  real(8), volatile :: state = 1
contains
  subroutine advance(seconds)
    real(8), intent(in) :: seconds
    real(8) :: start, now
    integer :: i
    call cpu_time(start)
    now = start
    do while (now < start + seconds)
      do i = 1, 100000
        state = state * 0.5d0 + 1
      end do
      call cpu_time(now)
    end do
  end subroutine
end module

subroutine legacy(seconds)
  use physics, only: state
  implicit none
  real(8), intent(in) :: seconds
  real(8) :: start, now
  integer :: i
  call cpu_time(start)
  now = start
  do while (now < start + seconds)
    do i = 1, 100000
      state = state * 0.25d0 + 1
    end do
    call cpu_time(now)
  end do
end subroutine

program model
  use physics
  implicit none
  call advance(0.5d0)
  call legacy(0.3d0)
  call finish(0.2d0)
contains
  subroutine finish(seconds)
    real(8), intent(in) :: seconds
    real(8) :: start, now
    integer :: i
    call cpu_time(start)
    now = start
    do while (now < start + seconds)
      do i = 1, 100000
        state = state * 0.125d0 + 1
      end do
      call cpu_time(now)
    end do
  end subroutine
end program
