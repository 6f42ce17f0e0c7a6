#include "launcher/job/containers.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "base/proc.h"
#include "base/support.h"
#include "format/folder.h"
#include "shm/target.h"

enum { MOST_LINKS = 40 };

enum file_view process_file_view(pid_t pid)
{
    static const char *const links[] = {"root", "ns/mnt"};
    if (!proc_is_own())
        return VIEW_SAME;
    TABLE_EACH (link, links) {
        AUTO_FREE char *theirs = formatted("/proc/%d/%s", pid, *link);
        AUTO_FREE char *ours = formatted("/proc/self/%s", *link);
        struct file_identity identity = file_identity_of(theirs);
        if (!identity.inode)
            return VIEW_UNKNOWN;
        if (!is_same_file(identity, file_identity_of(ours)))
            return VIEW_DIFFERENT;
    }
    return VIEW_SAME;
}

/* The kernel would follow an absolute link from our own root. */
static char *resolve_under(const char *root, const char *path)
{
    char *done = xstrdup(root);
    AUTO_FREE char *pending = xstrdup(path);
    int links_left = MOST_LINKS;
    for (char *rest = pending; rest;) {
        const char *part = strsep(&rest, "/");
        size_t length = strlen(done);
        if (strcmp(part, "..") == 0 && length > strlen(root))
            *strrchr(done, '/') = '\0';
        if (!*part || strcmp(part, ".") == 0 || strcmp(part, "..") == 0)
            continue;
        done = reconcat(done, done, "/", part, NULL);
        char target[PATH_MAX] = "";
        if (!links_left || readlink(done, target, sizeof target - 1) <= 0)
            continue;
        links_left--;
        done[*target == '/' ? strlen(root) : length] = '\0';
        rest = pending = reconcat(pending, target, "/", rest, NULL);
    }
    return done;
}

int process_open_file(pid_t pid, const char *path)
{
    AUTO_FREE char *root = formatted("/proc/%d/root", pid);
    AUTO_FREE char *resolved = resolve_under(root, path);
    int fd = file_open_regular(resolved);
    /* /proc shows the files of a process under chroot by their paths from our root. */
    return fd >= 0 ? fd : file_open_regular(path);
}

int process_open_folder(pid_t pid, const char *path)
{
    AUTO_FREE char *root = formatted("/proc/%d/root", pid);
    AUTO_FREE char *resolved = resolve_under(root, path);
    return open(resolved, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* A machine's own root is a whole file system, or a subvolume, on a disk, a server or in memory.
 * Under chroot no root is listed at all. */
bool prun_is_in_container(void)
{
    AUTO_FCLOSE FILE *mounts = fopen("/proc/self/mountinfo", "re");
    AUTO_FREE char *line = NULL;
    bool is_image = mounts;
    for (size_t size; mounts && getline(&line, &size, mounts) > 0;) {
        const char *type = strstr(line, " - ");
        char *rest = line, *fields[5] = {0};
        TABLE_EACH (field, fields)
            *field = strsep(&rest, " ");
        const char *source = fields[3], *point = fields[4];
        if (!type || !point)
            continue;
        type += strlen(" - ");
        if (strcmp(point, "/") == 0)
            is_image = (strcmp(source, "/") != 0 && !starts_with(type, "btrfs")) ||
                       starts_with(type, "overlay") || starts_with(type, "squashfs") ||
                       starts_with(type, "fuse");
    }
    return is_image;
}

/* Apptainer makes /etc/passwd in that memory too. */
bool folder_ends_with_container(const char *folder)
{
    struct statfs system;
    if ((!getenv("APPTAINER_CONTAINER") && !getenv("SINGULARITY_CONTAINER")) ||
        statfs(folder, &system) != 0 ||
        (system.f_type != TMPFS_MAGIC && system.f_type != OVERLAYFS_SUPER_MAGIC))
        return false;
    uint64_t device = file_identity_of(folder).device;
    return device == file_identity_of("/etc/passwd").device ||
           device == file_identity_of("/").device;
}
