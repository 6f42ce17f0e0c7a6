/* One process's /tmp/perf-PID.map: lines of "START SIZE name", both numbers in hex. Nothing of it
 * is kept in memory. It may appear at any time, grow, be written anew, or be removed. */
#pragma once

#include <sys/stat.h>

#include "base/support.h"

struct perf_map {
    int folder; /* the process's own /tmp if that is not prun's; else AT_FDCWD */
    char *path; /* from there */
    uid_t owner;
    int64_t start_date_ns; /* a file that was last written before is another process's */
    int fd;                /* -1 until there is a file that can be believed */
    struct stat status;    /* at the last read */
    /* Offsets in the file. What lies before `first` is not the process's, or too much. */
    uint64_t first;
    uint64_t end;
    uint64_t digest; /* of the bytes at both ends of that, to see whether it was written anew */
    /* A line's position is this plus its offset, so positions only grow. */
    uint64_t base;
    const char *problem; /* why some or all of the file is not used; or NULL */
};

struct map_line {
    uint64_t start;
    uint64_t size;
    uint64_t position;
    const char *name; /* lasts for one visit */
};

typedef void line_visitor(const struct map_line *line, void *argument);

/* The process need not be alive. It began its program at `start_ns`, on the monotonic clock. */
struct perf_map perf_map_of(pid_t pid, int64_t start_ns);
void perf_map_close(struct perf_map *map);

/* Visits the lines that are new. The last one needs its newline, unless the process `has_ended`. */
void perf_map_read_new(struct perf_map *map, bool has_ended, line_visitor *visit, void *argument);
/* Visits again those that the file still has. */
void perf_map_read_again(const struct perf_map *map, line_visitor *visit, void *argument);

/* That of the next line to be read. */
static inline uint64_t perf_map_position(const struct perf_map *map)
{
    return map->base + map->end;
}

/* Whether all that has been read was written before that time on the monotonic clock. */
bool perf_map_is_older_than(const struct perf_map *map, int64_t time_ns);
