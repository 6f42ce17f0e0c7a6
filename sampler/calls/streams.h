/* Looks into glibc's FILE. Both libcs are one build, so its layout is the sampler's own. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { NO_DESCRIPTOR = -1 };

/* Without `is_glibcs`, `stream` may be anything: a replacement may have streams of its own kind, or
 * only share the function's name, as an old getline does. */
int stream_descriptor(const FILE *stream, bool is_glibcs);
bool stream_is_reading(const FILE *stream);

/* scanf does not say how much it read, so the stream's position is compared. */
struct stream_mark {
    const char *next;
    const char *end;
    int64_t unread;
    int64_t offset; /* of its descriptor; below 0 if that was not asked, or has none */
};

struct stream_mark stream_mark(const FILE *stream);
uint64_t stream_bytes_read_since(const FILE *stream, const struct stream_mark *mark);
