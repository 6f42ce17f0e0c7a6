/* The records of a timeline. Each has a kind and a length, and holds numbers and strings. So a
 * reader skips the kinds and the last fields that it does not know. docs/format.md lists the
 * fields. */
#pragma once

#include "format/encoding.h"
#include "format/vocabulary.h"

#define TRACE_MAGIC "PRUNTIME"

/* A file may bring other types, whose tracks are shown all the same. */
enum track_type { TRACK_THREAD, TRACK_STREAM };

/* Appends a record of these numbers, and then of the text unless that is NULL. */
void trace_put_record(struct bytes *block, enum trace_record kind, const uint64_t *numbers,
                      size_t count, const char *text);

#define TRACE_PUT(block, kind, ...)                                \
    trace_put_record(block, kind, (const uint64_t[]){__VA_ARGS__}, \
                     sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), NULL)

/* Returns the next record's kind, which may be none of enum trace_record. */
uint64_t trace_read_record(struct reader *block, struct reader *fields);
/* Those past the record's end are 0. */
uint64_t trace_read_field(struct reader *fields);
