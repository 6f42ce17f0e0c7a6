#include "launcher/output/file_copy.h"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/support.h"

struct file_copy file_copy_begin(const struct experiment *experiment, char *path, int from)
{
    struct file_copy copy = {path, concat(path, ".part", NULL), -1};
    if (experiment_is_to_store(experiment, path) && access(path, F_OK) != 0)
        copy.to = file_create(copy.part);
    struct stat original, made;
    if (fstat(from, &original) == 0 && fstat(copy.to, &made) == 0)
        fchmod(copy.to, made.st_mode & (original.st_mode | S_IRUSR | S_IWUSR) & ACCESSPERMS);
    return copy;
}

bool file_copy_contents(const struct file_copy *copy, int from)
{
    if (ioctl(copy->to, FICLONE, from) == 0)
        return true;
    off_t offset = 0;
    ssize_t copied;
    while ((copied = sendfile(copy->to, from, &offset, INT32_MAX)) > 0)
        continue;
    return copied == 0;
}

bool file_copy_close(const struct file_copy *copy)
{
    return close(copy->to) == 0;
}

void file_copy_end(struct file_copy *copy, bool is_good)
{
    if (copy->to >= 0 && (!is_good || rename(copy->part, copy->path) != 0))
        unlink(copy->part);
    free(copy->path);
    free(copy->part);
}
