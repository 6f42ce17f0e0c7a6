! CrayPat's region API, for Fortran in fixed or free form. Link with
! -lprun. Each call is as in pat_api.h, with its result as one more
! argument, which may be left out.
      integer(4), parameter :: PAT_API_FAIL = 0
      integer(4), parameter :: PAT_API_OK = 1
      integer(4), parameter :: PAT_STATE_OFF = 0
      integer(4), parameter :: PAT_STATE_ON = 1
      integer(4), parameter :: PAT_STATE_QUERY = 2

      interface PAT_record
        subroutine PAT_record(state, status)
          integer(4) state
          integer(4), optional :: status
        end subroutine
        subroutine PAT_record_i8(state, status)
          integer(4) state
          integer(8) status
        end subroutine
      end interface

      interface PAT_region_begin
        subroutine PAT_region_begin(id, label, status)
          integer(4) id
          character(*) label
          integer(4), optional :: status
        end subroutine
        subroutine PAT_region_begin_i8(id, label, status)
          integer(8) id
          character(*) label
          integer(8), optional :: status
        end subroutine
      end interface

      interface PAT_region_end
        subroutine PAT_region_end(id, status)
          integer(4) id
          integer(4), optional :: status
        end subroutine
        subroutine PAT_region_end_i8(id, status)
          integer(8) id
          integer(8), optional :: status
        end subroutine
      end interface

      interface PAT_region_push
        subroutine PAT_region_push(label, status)
          character(*) label
          integer(4), optional :: status
        end subroutine
        subroutine PAT_region_push_i8(label, status)
          character(*) label
          integer(8) status
        end subroutine
      end interface

      interface PAT_region_pop
        subroutine PAT_region_pop(label, status)
          character(*) label
          integer(4), optional :: status
        end subroutine
        subroutine PAT_region_pop_i8(label, status)
          character(*) label
          integer(8) status
        end subroutine
      end interface

      interface PAT_flush_buffer
        subroutine PAT_flush_buffer(bytes, status)
          integer(8) bytes
          integer(4), optional :: status
        end subroutine
        subroutine PAT_flush_buffer_i8(bytes, status)
          integer(8) bytes
          integer(8) status
        end subroutine
      end interface
