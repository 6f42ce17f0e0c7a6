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

/* A file, remembered only so that it is counted once. */
struct known_file {
    uint32_t group;
    uint64_t path_hash;
};

struct file_groups {
    ARRAY(struct file_group) groups;
    struct map group_numbers;
    ARRAY(struct known_file) known;
    struct map known_numbers;
    struct map kinds; /* of functions, by their names */
};

#define UNKNOWN_FILE_NAME "[unknown file]"
#define MPI_IO_FILES_NAME "[MPI-IO, file not known]"
#define OTHER_FILES_NAME "[other files]"

/* The index of the group for a path or a pattern, which is made or widened if need be. Past a
 * limit, new groups are gathered as OTHER_FILES_NAME. */
uint32_t file_groups_add(struct file_groups *files, const char *path);
/* Counts the file in its group, unless it has been counted. */
void file_groups_count(struct file_groups *files, struct known_file file);
void file_groups_free(struct file_groups *files);

/* The path with * for every number. The caller frees it. */
char *path_without_numbers(const char *path);
/* What a function of libc or of MPI-IO does to its file. */
enum io_kind io_kind_of(const char *function);
/* The same, but worked out only once for each name. */
enum io_kind file_groups_kind_of(struct file_groups *files, const char *function);
