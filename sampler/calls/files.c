/* Makes only system calls, on the sampler's own stack where they need a buffer. */
#include "sampler/calls/files.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/calls/wrappers.h"
#include "sampler/signals/signal_view.h"

enum {
    REMEMBERED_DESCRIPTORS = 1 << 16,
    /* Reading the list of mappings is slow, so it is only done for a few large files. */
    LEAST_MAPPED_BYTES = 256 * 1024,
    MOST_LOOKS_AT_MAPPINGS = 32,
};

static struct descriptor {
    uint32_t file; /* 1 + its number, or 0 if not known */
    bool moved_bytes;
    uint8_t pushed_back;
} descriptors[REMEMBERED_DESCRIPTORS];
static unsigned highest;

static void on_own_stack(void (*function)(void *, void *), const void *question, void *answer)
{
    uint64_t mask = mask_change(SIG_SETMASK, UINT64_MAX);
    thread_call_on_own_stack(this_thread, function, (void *)question, answer);
    mask_change(SIG_SETMASK, mask);
}

static uint32_t add_file(const char *path)
{
    uint32_t file = calls_add_file(process.calls, path);
    if (!file)
        process.shm->notices[NOTICE_FILES_FULL] = true;
    return file;
}

/* `path` has room for PATH_MAX. */
static bool name_descriptor(int fd, char *path)
{
    char link[40] = "/proc/thread-self/fd/", digits[12] = "";
    char *first = digits + sizeof digits - 1;
    for (; fd || !*first; fd /= 10)
        *--first = (char)('0' + fd % 10);
    stpcpy(link + strlen(link), first);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[MAX(length, 0)] = '\0';
    return length > 0;
}

static void look_up_descriptor(void *descriptor, void *file)
{
    char path[PATH_MAX];
    if (!name_descriptor(*(int *)descriptor, path))
        return;
    /* "socket:[4711]" and its kin would make a row each. */
    if (path[0] != '/')
        path[strcspn(path, ":")] = '\0';
    *(uint32_t *)file = 1 + add_file(path);
}

uint32_t file_of_descriptor(int fd)
{
    bool is_remembered = fd < REMEMBERED_DESCRIPTORS;
    if (fd < 0)
        return 0;
    uint32_t file = is_remembered ? descriptors[fd].file : 0;
    if (file)
        return file - 1;
    on_own_stack(look_up_descriptor, &fd, &file);
    if (is_remembered && process_is_current()) {
        descriptors[fd].file = file;
        highest = MAX(highest, (unsigned)fd);
    }
    return file ? file - 1 : 0;
}

struct relative_path {
    int folder;
    const char *path;
};

/* Links are not followed: that would ask the file system, whose time is being measured. */
static void look_up_path(void *question, void *file)
{
    const struct relative_path *relative = question;
    char path[2 * PATH_MAX + 2] = "";
    if (strnlen(relative->path, PATH_MAX) == PATH_MAX ||
        (relative->path[0] != '/' &&
         !(relative->folder == AT_FDCWD ? syscall(SYS_getcwd, path, PATH_MAX) > 0
                                        : name_descriptor(relative->folder, path))))
        return;
    char *end = path + (strcmp(path, "/") == 0 ? 0 : strlen(path));
    for (const char *part = relative->path; *part; part += *part == '/') {
        size_t length = strcspn(part, "/");
        if (length == 2 && part[0] == '.' && part[1] == '.') {
            while (end > path && *--end != '/')
                continue;
        } else if (length > 1 || (length && part[0] != '.')) {
            *end++ = '/';
            end = mempcpy(end, part, length);
        }
        part += length;
    }
    *end = '\0';
    *(uint32_t *)file = add_file(end == path ? "/" : path);
}

uint32_t file_of_path(int folder, const char *path)
{
    uint32_t file = 0;
    on_own_stack(look_up_path, &(struct relative_path){folder, path ? path : ""}, &file);
    return file;
}

/* Closing a descriptor of O_PATH drops none of the program's locks on the file. */
uint32_t file_of_existing_path(const char *path)
{
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_PATH | O_CLOEXEC);
    uint32_t file = 0;
    if (fd < 0)
        return 0;
    on_own_stack(look_up_descriptor, &fd, &file);
    syscall(SYS_close, fd);
    return file ? file - 1 : 0;
}

uint32_t file_of_failures(void)
{
    return add_file("[failed calls]");
}

void file_forget_descriptors(unsigned first, unsigned last)
{
    for (unsigned fd = first; process.calls && fd <= MIN(last, highest); fd++)
        descriptors[fd] = (struct descriptor){0};
}

uint64_t file_note_transfer(int fd, uint64_t bytes, bool is_reading_stream)
{
    if ((unsigned)fd > highest)
        return bytes;
    struct descriptor *descriptor = &descriptors[fd];
    unsigned again = is_reading_stream ? MIN(descriptor->pushed_back, bytes) : 0;
    if (again || !descriptor->moved_bytes) {
        descriptor->moved_bytes = true;
        descriptor->pushed_back -= again;
    }
    return bytes - again;
}

void file_note_pushed_back_byte(int fd)
{
    if ((unsigned)fd <= highest)
        descriptors[fd].pushed_back++;
}

static void look_in_mappings(void *descriptor, void *is_mapped)
{
    char path[PATH_MAX + 1], text[4 * PATH_MAX];
    int maps = name_descriptor(*(int *)descriptor, path)
                   ? (int)syscall(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC)
                   : -1;
    if (maps < 0)
        return;
    size_t length = stpcpy(path + strlen(path), "\n") - path;
    /* The kernel gives whole lines to a buffer of this size. */
    for (long size; !*(bool *)is_mapped && (size = syscall(SYS_read, maps, text, sizeof text)) > 0;)
        *(bool *)is_mapped = memmem(text, size, path, length);
    syscall(SYS_close, maps);
}

/* Shared memory is no I/O, and libc maps its locales. */
static bool is_programs_data(uint32_t file)
{
    const char *path = file ? &process.calls->file_paths[file - 1] : "/dev/";
    return !starts_with(path, "/dev/") && !starts_with(path, "/memfd:") &&
           !starts_with(path, "/usr/");
}

void file_look_for_mapping(int fd)
{
    static unsigned looks;
    struct stat status;
    bool is_mapped = false;
    if ((unsigned)fd > highest || descriptors[fd].moved_bytes || looks >= MOST_LOOKS_AT_MAPPINGS ||
        !is_programs_data(file_of_descriptor(fd)) || fstat(fd, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size < LEAST_MAPPED_BYTES)
        return;
    looks++;
    on_own_stack(look_in_mappings, &fd, &is_mapped);
    if (is_mapped)
        process.shm->notices[NOTICE_MAPPED_FILES] = true;
}
