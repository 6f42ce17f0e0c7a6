/* How the time of each line of Python divides, summed over ranks and threads. */
#pragma once

#include "base/map.h"
#include "base/support.h"

enum python_state {
    IN_INTERPRETER,
    IN_NATIVE_CODE,
    WAITING_FOR_GIL,
    BLOCKED_OTHERWISE,
    WAITING_FOR_CORE,
    PYTHON_STATES
};

struct python_time {
    /* These three tell it from the others. Time without a Python frame has a site without a line,
     * in the function that tables charge. */
    uint32_t site;
    uint32_t module; /* in an import: see struct python_trail */
    bool is_import;

    double main_thread[PYTHON_STATES];
    double other_threads[PYTHON_STATES];
};

struct python_times {
    ARRAY(struct python_time) rows;
    struct map numbers;
};

/* Makes it if need be. The pointer lasts until the next is made. */
static inline struct python_time *python_time_like(struct python_times *times,
                                                   const struct python_time *like)
{
    uint32_t *number =
        map_at(&times->numbers, like->site, (uint64_t)like->module << 1 | like->is_import);
    return ARRAY_NUMBERED(times->rows, number, .site = like->site, .module = like->module,
                          .is_import = like->is_import);
}
