/* Reads the records of a rank's timeline one by one, in any version of the format. A block that is
 * cut short or makes no sense ends them. */
#pragma once

#include <stdio.h>

#include "format/trace_records.h"

struct record_stream {
    /* NULL once it has ended. The file is only open for one block, so that many can be read. */
    char *path;
    struct bytes block;
    struct reader rest; /* of the block */
    unsigned version;
    uint64_t usable_bytes; /* of the file, up to the end of the block */
    /* The latest record. Set `fields.failed` to end the stream there. */
    uint64_t kind;
    struct reader fields;
};

/* It is empty if the rank has no timeline. */
struct record_stream record_stream_open(const char *folder, unsigned rank);
bool record_stream_next(struct record_stream *stream);
void record_stream_close(struct record_stream *stream);

static inline uint64_t next_field(struct record_stream *stream)
{
    return trace_read_field(&stream->fields);
}

/* Three years, so that no sum of times overflows. */
#define LATEST_NS (INT64_C(100000000) * NS_PER_SECOND)

/* The year 2116, so that no difference or sum of two dates overflows. */
#define LATEST_DATE_NS (INT64_C(1) << 62)

enum { NS_PER_US = 1000 };

/* The next field, in nanoseconds up to LATEST_NS. */
int64_t next_duration(struct record_stream *stream, int64_t unit_ns);
/* The next field if the record's first is a step in its thread's time; else 0, and reads nothing.
 */
int64_t next_step(struct record_stream *stream);
/* Of a TRACE_CLOCK record: the rank's start in ns since 1970, or 0 if that makes no sense. */
int64_t next_start_date(struct record_stream *stream);
