! Six procedures that take equal times, and are all called step.
#define WORK(factor) call cpu_time(start); now = start; do while (now < start + 0.03); \
  do i = 1, 100000; state = state * factor + 1; end do; call cpu_time(now); end do
#define LOCALS real(8) :: start, now; integer :: i

module shared
  real(8), volatile :: state = 1
end module

module fluid
  use shared
contains
  subroutine step()
    LOCALS
    WORK(0.1d0)
  end subroutine
end module

module solid
  use shared
  interface
    module subroutine cool()
    end subroutine
  end interface
contains
  subroutine step()
    LOCALS
    WORK(0.2d0)
  end subroutine
  subroutine melt()
    call step()
  contains
    subroutine step()
      LOCALS
      WORK(0.3d0)
    end subroutine
  end subroutine
end module

submodule (solid) cooling
contains
  module subroutine cool()
    call step()
  contains
    subroutine step()
      LOCALS
      WORK(0.4d0)
    end subroutine
  end subroutine
end submodule

subroutine legacy()
  use shared
  call step()
contains
  subroutine step()
    LOCALS
    WORK(0.5d0)
  end subroutine
end subroutine

program model
  use shared
  use fluid, only: fluid_step => step
  use solid, only: solid_step => step, melt, cool
  call fluid_step()
  call solid_step()
  call melt()
  call cool()
  call legacy()
  call step()
contains
  subroutine step()
    LOCALS
    WORK(0.6d0)
  end subroutine
end program
