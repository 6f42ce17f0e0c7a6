/* Makes only system calls. */
#include "sampler/calls/files.h"

#include <limits.h>
#include <unistd.h>

#include "base/table.h"
#include "sampler/calls/wrappers.h"
#include "sampler/signals/signal_view.h"

enum { REMEMBERED_DESCRIPTORS = 1 << 16 };

/* 1 + the file's number, or 0 if not known. */
static uint32_t files[REMEMBERED_DESCRIPTORS];
static int highest;

static void look_up(void *descriptor, void *file)
{
    char link[40] = "/proc/thread-self/fd/", digits[12] = "", path[PATH_MAX];
    char *first = digits + sizeof digits - 1;
    for (int fd = *(int *)descriptor; fd || !*first; fd /= 10)
        *--first = (char)('0' + fd % 10);
    stpcpy(link + strlen(link), first);
    ssize_t length = readlink(link, path, sizeof path - 1);
    if (length <= 0)
        return;
    path[length] = '\0';
    /* "socket:[4711]" and its kin would make a row each. */
    if (path[0] != '/')
        path[strcspn(path, ":")] = '\0';
    *(uint32_t *)file = 1 + calls_add_file(process.calls, path);
}

uint32_t file_of_descriptor(int fd)
{
    bool is_remembered = fd < REMEMBERED_DESCRIPTORS;
    if (fd < 0)
        return 0;
    uint32_t file = is_remembered ? files[fd] : 0;
    if (file)
        return file - 1;
    uint64_t mask = mask_change(SIG_SETMASK, UINT64_MAX);
    thread_call_on_own_stack(this_thread, look_up, &fd, &file);
    mask_change(SIG_SETMASK, mask);
    if (is_remembered && process_is_current()) {
        files[fd] = file;
        highest = MAX(highest, fd);
    }
    return file ? file - 1 : 0;
}

void file_forget_descriptor(int fd)
{
    if (fd == -1)
        memset(files, 0, (highest + 1) * sizeof files[0]);
    else if (fd >= 0 && fd < REMEMBERED_DESCRIPTORS)
        files[fd] = 0;
}
