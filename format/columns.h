/* Writes and reads an array of structures column by column, from a table of its fields. Like values
 * lie together, which compresses well. A reader skips the columns behind those that it knows, and
 * reads those that a file lacks as 0 or "", so a field is added by one row at the table's end. */
#pragma once

#include "format/encoding.h"

enum column_coding {
    COLUMN_PLAIN,
    COLUMN_STEP,      /* the signed difference from the record before */
    COLUMN_BACK,      /* the record's index less the value, for a parent's number */
    COLUMN_RECURRING, /* 0 and a new value, or the number of an earlier one */
    COLUMN_TEXT,
    COLUMN_TEXT_OR_NULL, /* "" is read as NULL */
};

struct column {
    size_t offset;
    size_t size; /* of a bool, an unsigned integer of 32 or 64 bits, or a pointer */
    enum column_coding coding;
};

#define COLUMN(type, field, coding)                               \
    {                                                             \
        offsetof(type, field), sizeof(((type *)0)->field), coding \
    }

struct record_layout {
    size_t record_size;
    const struct column *columns;
    size_t column_count;
};

void columns_put(struct bytes *out, const struct record_layout *layout, const void *records,
                 size_t count);

/* How many records follow. Call it first, to make room for them. */
size_t columns_read_count(struct reader *in);
/* `records` start as zeros. Even after a failure, the caller owns the texts in them. */
void columns_read(struct reader *in, const struct record_layout *layout, void *records,
                  size_t count);
