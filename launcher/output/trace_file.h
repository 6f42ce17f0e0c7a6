/* A rank's timeline on disk: sealed blocks, only ever appended, so that any start of the file can
 * be read. It never grows past its limit. */
#pragma once

#include "format/trace_records.h"
#include "launcher/output/experiment.h"

struct trace_file {
    const struct experiment *experiment;
    int fd; /* -1 until the first block */
    uint64_t limit;
    uint64_t size; /* with the blocks that wait for the worker */
    _Atomic uint64_t written;
    _Atomic bool has_stopped;
    _Atomic bool has_failed;
    _Atomic bool lacks_folder; /* so far, since no profile could be written */
    struct bytes block;        /* records that are not yet sealed */
    struct bytes unwritten;    /* the worker's: sealed blocks that wait for the folder */
};

bool trace_file_is_due(const struct trace_file *file);
/* Hands the block to the worker, and returns at once. Blocks wait in memory until the experiment
 * has a folder. */
void trace_file_flush(struct trace_file *file);
uint64_t trace_file_size(const struct trace_file *file);

/* 0 while all is kept. Else N: there is room only for samples, and for every Nth of those. */
uint64_t trace_file_thinning(const struct trace_file *file);
