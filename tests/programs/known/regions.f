! Valid in fixed and in free form.
      program regions
      implicit none
      include "pat_apif.h"
      integer status, i, handle, error
      integer(8) bytes
      character(20) padded
      padded = "loop2"
      do i = 1, 1000
        call PAT_region_begin(1, "loop1", status)
        if (status /= PAT_API_OK) stop 1
        call PAT_region_end(1, status)
        call PAT_region_begin(2, padded, status)
        call PAT_region_end(2)
      end do
      call PAT_record(PAT_STATE_OFF, status)
      call PAT_region_push("unseen", status)
      call PAT_region_pop("unseen", status)
      call PAT_record(PAT_STATE_QUERY, status)
      if (status /= PAT_STATE_OFF) stop 2
      call PAT_record(PAT_STATE_ON, status)
      call PAT_region_push("named", status)
      call tau_start("tau")
      call tau_stop("tau")
      call vtfuncdef("vt", 0, handle, error)
      call vtbegin(handle, error)
      call vtend(handle, error)
      call PAT_region_pop("named", status)
      call PAT_flush_buffer(bytes, status)
      if (status /= PAT_API_OK) stop 3
      end program
