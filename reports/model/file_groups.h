/* I/O by file, with the files whose paths differ only in their numbers gathered in one group. A job
 * with a file for each rank and step then has a few rows, however large it is. */
#pragma once

#include "base/map.h"
#include "reports/model/spread.h"

enum io_kind {
    IO_READ,
    IO_WRITE,    /* with flushes and syncs, which finish writes */
    IO_METADATA, /* opens, closes, seeks and the like */
    IO_KINDS
};

/* Counts are sums over all ranks. */
struct file_group {
    char *pattern; /* the path, with * for each number that differs between its files */
    double files;
    bool has_more_files; /* the job has too many files to count, so `files` is a lower bound */
    double ranks;        /* that used any of them */
    double calls[IO_KINDS];
    double bytes[IO_KINDS];
    struct spread time[IO_KINDS];
    struct spread all_time;
};

struct file_groups {
    ARRAY(struct file_group) groups;
};
