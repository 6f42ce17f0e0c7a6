#include "launcher/watch/generated/perf_map.h"

#include <ctype.h>
#include <fcntl.h>

#include "base/proc.h"
#include "base/text.h"
#include "launcher/job/containers.h"
#include "shm/generated_code.h"
#include "shm/registry.h"

enum {
    MOST_BYTES = 256 << 20,
    BLOCK_BYTES = 64 << 10, /* a longer line is passed over */
    LONGEST_NAME = 1024,
    LARGEST_FUNCTION = 1 << 30,
    DIGESTED_BYTES = 256,
};

/* The last number in a line of /proc/PID/status. */
static long long last_number(const char *status, const char *label, long long otherwise)
{
    const char *line = strstr(status, label);
    const char *tab = line ? memrchr(line, '\t', 1 + strcspn(line + 1, "\n")) : NULL;
    return tab ? strtoll(tab, NULL, 10) : otherwise;
}

static int64_t ns_of(struct timespec time)
{
    return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

/* A file's times are those of the kernel's last tick, which a virtual machine may take late. */
static int64_t earliest_file_date(int64_t time_ns)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_REALTIME_COARSE, &tick);
    return boot_date_ns() + time_ns - 2 * ns_of(tick);
}

struct perf_map perf_map_of(pid_t pid, int64_t start_ns)
{
    char status[8192] = "";
    if (proc_is_own())
        proc_read(status, sizeof status, "/proc/%d/status", pid);
    /* A map that is written at exit must be within reach when the process is gone. */
    int folder = process_file_view(pid) == VIEW_DIFFERENT
                     ? process_open_folder(pid, PERF_MAP_FOLDER)
                     : AT_FDCWD;
    return (struct perf_map){
        .folder = folder,
        .path = formatted("%s/perf-%lld.map", folder == AT_FDCWD ? PERF_MAP_FOLDER : ".",
                          last_number(status, "\nNSpid:", pid)),
        .owner = (uid_t)last_number(status, "\nUid:", geteuid()),
        .start_date_ns = earliest_file_date(start_ns),
        .fd = -1,
    };
}

void perf_map_close(struct perf_map *map)
{
    cleanup_close(&map->fd);
    cleanup_close(&map->folder);
    free(map->path);
    *map = (struct perf_map){.folder = -1, .fd = -1};
}

bool perf_map_is_older_than(const struct perf_map *map, int64_t time_ns)
{
    return ns_of(map->status.st_mtim) <= boot_date_ns() + time_ns;
}

static bool read_hex(char **at, uint64_t *number)
{
    *at += strspn(*at, " \t");
    errno = 0;
    if (!isxdigit((unsigned char)**at))
        return false;
    *number = strtoull(*at, at, 16);
    return !errno && isblank((unsigned char)**at);
}

static bool parse_line(char *text, struct map_line *line)
{
    if (!read_hex(&text, &line->start) || !read_hex(&text, &line->size) ||
        line->size > LARGEST_FUNCTION || line->start >> (FRAME_ADDRESS_BITS + 1))
        return false;
    text[strnlen(text, LONGEST_NAME)] = '\0';
    line->name = text_trim(text);
    return *line->name;
}

struct stretch_of_file {
    uint64_t start; /* may lie inside a line */
    uint64_t end;
    bool takes_open_line;
};

/* Returns the offset up to which it is done. */
static uint64_t visit_lines(const struct perf_map *map, struct stretch_of_file stretch,
                            line_visitor *visit, void *argument)
{
    static char block[BLOCK_BYTES + 1];
    uint64_t offset = stretch.start;
    bool is_inside_line =
        offset && (pread(map->fd, block, 1, (off_t)offset - 1) != 1 || *block != '\n');
    while (offset < stretch.end) {
        ssize_t size = pread(map->fd, block, MIN(stretch.end - offset, BLOCK_BYTES), (off_t)offset);
        if (size <= 0)
            break;
        char *text = block, *end = block + size;
        if (stretch.takes_open_line && offset + size == stretch.end && end[-1] != '\n')
            *end++ = '\n';
        for (char *newline; (newline = memchr(text, '\n', end - text)); text = newline + 1) {
            struct map_line line = {.position = map->base + offset + (text - block)};
            *newline = '\0';
            if (!is_inside_line && parse_line(text, &line))
                visit(&line, argument);
            is_inside_line = false;
        }
        if (text == block && size < BLOCK_BYTES)
            break;
        is_inside_line = text == block;
        offset += is_inside_line ? size : MIN(text - block, size);
    }
    return offset;
}

static uint64_t digest_of_read_part(const struct perf_map *map)
{
    unsigned char ends[2][DIGESTED_BYTES] = {{0}};
    ssize_t size = MIN(map->end, DIGESTED_BYTES);
    bool is_whole = pread(map->fd, ends[0], size, 0) == size &&
                    pread(map->fd, ends[1], size, (off_t)map->end - size) == size;
    return hash_bytes(is_whole, ends, sizeof ends);
}

static void start_again(struct perf_map *map)
{
    map->base += map->end;
    map->first = map->end = 0;
    map->problem = NULL;
}

/* Anyone can put a file of that name into /tmp. */
static const char *objection_to(const struct perf_map *map, const struct stat *file)
{
    return !S_ISREG(file->st_mode)      ? "is not a regular file"
           : file->st_uid != map->owner ? "belongs to another user"
                                        : NULL;
}

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A file that has been removed stays open. */
static void open_if_new(struct perf_map *map)
{
    struct stat named, opened;
    if (fstatat(map->folder, map->path, &named, AT_SYMLINK_NOFOLLOW) != 0 ||
        (map->fd >= 0 && is_same_inode(&named, &map->status)))
        return;
    if (objection_to(map, &named)) {
        map->problem = objection_to(map, &named);
        return;
    }
    AUTO_CLOSE int fd =
        openat(map->folder, map->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (fstat(fd, &opened) != 0 || objection_to(map, &opened)) {
        map->problem = "cannot be read";
        return;
    }
    cleanup_close(&map->fd);
    map->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    map->status = (struct stat){.st_dev = opened.st_dev, .st_ino = opened.st_ino};
    start_again(map);
}

void perf_map_read_new(struct perf_map *map, bool has_ended, line_visitor *visit, void *argument)
{
    struct stat now;
    open_if_new(map);
    if (fstat(map->fd, &now) != 0 || (!has_ended && now.st_size == map->status.st_size &&
                                      ns_of(now.st_mtim) == ns_of(map->status.st_mtim)))
        return;
    bool is_written_over =
        now.st_size == map->status.st_size && ns_of(now.st_mtim) != ns_of(map->status.st_mtim);
    if (is_written_over || map->digest != digest_of_read_part(map))
        start_again(map);
    map->status = now;
    uint64_t size = now.st_size;
    if (ns_of(now.st_mtim) < map->start_date_ns) {
        map->first = map->end = size;
        map->problem = "is older than the process";
    } else if (size > map->first + MOST_BYTES) {
        /* Later lines replace earlier ones, so only the start can be left out. */
        map->first = size - MOST_BYTES;
        map->problem = "is larger than 256 MiB, and only its end was read";
    }
    struct stretch_of_file fresh = {MAX(map->first, map->end), size, has_ended};
    map->end = visit_lines(map, fresh, visit, argument);
    map->digest = digest_of_read_part(map);
}

void perf_map_read_again(const struct perf_map *map, line_visitor *visit, void *argument)
{
    if (map->first < map->end && map->digest == digest_of_read_part(map))
        visit_lines(map, (struct stretch_of_file){map->first, map->end, true}, visit, argument);
}
