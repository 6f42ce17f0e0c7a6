! 50%, 30% and 20% of one second: in a module, outside one, and inside the program.
module physics
  implicit none
  real(8), volatile :: state = 1
  real(8), parameter :: longest_step = 0.005d0 ! as in burn.h
contains
  subroutine advance(seconds)
    real(8), intent(in) :: seconds
    real(8) :: left, last, now
    integer :: i
    call cpu_time(last)
    left = seconds
    do while (left > 0)
      do i = 1, 100000
        state = state * 0.5d0 + 1
      end do
      call cpu_time(now)
      left = left - min(now - last, longest_step)
      last = now
    end do
  end subroutine
end module

subroutine legacy(seconds)
  use physics, only: state, longest_step
  implicit none
  real(8), intent(in) :: seconds
  real(8) :: left, last, now
  integer :: i
  call cpu_time(last)
  left = seconds
  do while (left > 0)
    do i = 1, 100000
      state = state * 0.25d0 + 1
    end do
    call cpu_time(now)
    left = left - min(now - last, longest_step)
    last = now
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
    real(8) :: left, last, now
    integer :: i
    call cpu_time(last)
    left = seconds
    do while (left > 0)
      do i = 1, 100000
        state = state * 0.125d0 + 1
      end do
      call cpu_time(now)
      left = left - min(now - last, longest_step)
      last = now
    end do
  end subroutine
end program
