/* The time in the code of each program and library, without what that calls in others. */
#pragma once

#include "base/map.h"
#include "reports/model/spread.h"

/* The paths are the catalog's words. */
struct library {
    const char *path;        /* with links followed, if the recorder did that */
    const char *loaded_path; /* as the first rank that has time in it loaded it */
    bool is_path_real;
    struct spread time;     /* the main thread's wall time */
    struct spread cpu_time; /* of all threads */
};

struct library_table {
    ARRAY(struct library) rows;
    struct map numbers;
};

/* The one with the path of `like`, which is made if need be. The pointer lasts until the next is.
 */
struct library *library_table_row(struct library_table *table, const struct library *like);
/* The one that was loaded by this path; or NULL. */
const struct library *library_table_find(const struct library_table *table,
                                         const char *loaded_path);
void library_table_free(struct library_table *table);
