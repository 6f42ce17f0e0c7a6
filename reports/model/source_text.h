/* The program's source files, from the experiment's copies or where they are at hand. */
#pragma once

#include "reports/model/model.h"

struct source_text {
    word_list lines; /* none if it cannot be read */
    bool is_newer;   /* than the run, so its lines may have moved */
};

struct source_text source_text_read(const struct model *model, const char *path);

struct hot_line {
    unsigned number;
    const struct time_row *row; /* NULL for one that is only there to read the others by */
};

struct hot_function {
    uint32_t function;
    const char *file;
    double time;
    ARRAY(struct hot_line) lines; /* in rising order */
};

typedef ARRAY(struct hot_function) hot_functions;

/* The functions whose lines hold at least `least_share` of a table of lines, the largest first. */
hot_functions hot_functions_of(const struct model *model, const struct time_table *lines,
                               double least_share);
void hot_functions_free(hot_functions *functions);
