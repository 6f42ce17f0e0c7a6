/* A rank's timeline on disk: sealed blocks, only ever appended, so that any start of the file can
 * be read. It never grows past its limit. */
#pragma once

#include "format/encoding.h"
#include "format/vocabulary.h"
#include "launcher/output/experiment.h"

struct trace_file {
    const struct experiment *experiment;
    int fd; /* -1 until the first block */
    uint64_t limit;
    uint64_t size; /* with the blocks that wait for the worker */
    _Atomic uint64_t written;
    _Atomic bool has_stopped;
    _Atomic bool has_failed;
    struct bytes block; /* records that are not yet written */
};

static inline void trace_put(struct trace_file *file, enum trace_record kind, uint64_t value)
{
    bytes_put_number(&file->block, value << TRACE_KIND_BITS | kind);
}

bool trace_file_is_due(const struct trace_file *file);
/* Hands the block to the worker, and returns at once. */
void trace_file_flush(struct trace_file *file);
uint64_t trace_file_size(const struct trace_file *file);

/* 0 while all is kept. From 1 on there is room only for every so-manieth sample. */
uint64_t trace_file_thinning(const struct trace_file *file);
