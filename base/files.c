#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#include "base/support.h"

enum { MAX_READ_BYTES = 1 << 30 };

int file_open_regular(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd >= 0 && (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))) {
        close(fd);
        errno = EINVAL;
        return -1;
    }
    return fd;
}

bool file_read(const char *path, struct bytes *contents)
{
    AUTO_CLOSE int fd = file_open_regular(path);
    if (fd < 0)
        return false;
    char block[1 << 16];
    ssize_t size;
    while ((size = read(fd, block, sizeof block)) > 0) {
        if (contents->size > MAX_READ_BYTES) {
            errno = EFBIG;
            return false;
        }
        bytes_append(contents, block, size);
    }
    return size == 0;
}

/* Works from the innermost folder outwards, since the outer ones nearly always exist. */
static bool make_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return false;
    AUTO_FREE char *parent = xstrndup(path, slash - path);
    if (mkdir(parent, 0777) == 0 || errno == EEXIST)
        return true;
    return errno == ENOENT && make_parent(parent) && (mkdir(parent, 0777) == 0 || errno == EEXIST);
}

int file_create(const char *path)
{
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = open(path, flags, 0666);
    return fd < 0 && errno == ENOENT && make_parent(path) ? open(path, flags, 0666) : fd;
}

static bool write_new(const char *path, const struct bytes *contents, bool durably)
{
    int fd = file_create(path);
    if (fd < 0)
        return false;
    FILE *file = fdopen(fd, "w");
    if (!file) {
        close(fd);
        return false;
    }
    bool written = fwrite(contents->data, 1, contents->size, file) == contents->size &&
                   fflush(file) == 0 && (!durably || fdatasync(fd) == 0);
    /* Network file systems report a full disk only at close. */
    return fclose(file) == 0 && written;
}

static bool rename_without_replacing(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    /* NFS and Lustre refuse the flag, but their link is atomic. */
    if (errno == EEXIST || link(from, to) != 0)
        return false;
    unlink(from);
    return true;
}

bool file_publish(const char *path, const struct bytes *contents, enum publish_mode mode)
{
    /* Writers on different hosts can have the same pid. */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    AUTO_FREE char *part = formatted("%s.%x-%lx.part", path, (unsigned)getpid(), now.tv_nsec);
    if (write_new(part, contents, mode == PUBLISH_REPLACE_DURABLY) &&
        (mode == PUBLISH_NEW ? rename_without_replacing(part, path) : rename(part, path) == 0))
        return true;
    int cause = errno;
    unlink(part);
    errno = cause;
    return false;
}
