/* ITT's tasks, and its pause and resume. */
#include <ittnotify.h>

#include "../burn.h"

DEFINE_BURNER(wanted)
DEFINE_BURNER(unwanted)

int main(void)
{
    __itt_domain *domain = __itt_domain_create("solver");
    __itt_string_handle *early = __itt_string_handle_create("early");
    __itt_id id = __itt_id_make(&id, 1);
    for (int i = 0; i < 4; i++) {
        if (i == 3)
            __itt_pause();
        __itt_task_begin(domain, __itt_null, __itt_null, early);
        __itt_task_begin_overlapped(domain, id, __itt_null,
                                    __itt_string_handle_create("overlapped"));
        __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create("late"));
        (i == 3 ? unwanted : wanted)(0.06);
        __itt_task_end(domain);
        __itt_task_end(domain);
        __itt_task_end_overlapped(domain, id);
        __itt_resume();
    }
    return 0;
}
