#include "launcher/output/source_copies.h"

#include <sys/stat.h>

#include "base/words.h"
#include "format/folder.h"
#include "launcher/output/file_copy.h"

enum { LARGEST_FILE = 1 << 20, MOST_BYTES = 4 << 20 };

/* The standard library and installed packages lie under such a folder. */
static bool is_installed(const char *path)
{
    return strstr(path, "/lib/python3") || strstr(path, "/lib64/python3");
}

/* Unlike the time of modification, this one cannot be set back. */
static bool was_changed_after(int fd, double date)
{
    struct stat status;
    return fstat(fd, &status) != 0 ||
           (double)status.st_ctim.tv_sec + (double)status.st_ctim.tv_nsec / 1e9 > date;
}

/* A file that has changed since the start may not be the one that ran. */
static void store(struct source_copies *copies, const char *path, double start,
                  const struct experiment *experiment)
{
    AUTO_CLOSE int from = file_open_regular(path);
    struct stat status;
    if (fstat(from, &status) != 0 || status.st_size > LARGEST_FILE ||
        copies->bytes + status.st_size > MOST_BYTES || was_changed_after(from, start))
        return;
    copies->bytes += status.st_size;
    struct file_copy copy =
        file_copy_begin(experiment, folder_source_path(experiment->folder, path), from);
    bool is_written = copy.to >= 0 && file_copy_contents(&copy, from);
    file_copy_end(&copy, file_copy_close(&copy) && is_written && !was_changed_after(from, start));
}

void source_copies_store(struct source_copies *copies, const struct profile *profile,
                         const struct experiment *experiment)
{
    double start = json_number_value(json_object_get(profile->facts, "start"));
    for (; copies->frames_seen < profile->named_frames.count; copies->frames_seen++) {
        const struct named_frame *frame = &profile->named_frames.items[copies->frames_seen];
        if (strcmp(frame->kind, FRAME_PYTHON) == 0 && frame->file[0] == '/' &&
            !is_installed(frame->file) &&
            !(*map_at(&copies->tried, 0, hash_text(0, frame->file)))++)
            store(copies, frame->file, start, experiment);
    }
}
