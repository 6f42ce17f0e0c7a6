#include "launcher/trace_file.h"

#include "format/folder.h"
#include "format/support.h"
#include "launcher/messages.h"

enum { LARGEST_BLOCK = 256 * 1024, BLOCKS_IN_LIMIT = 64, ROOM_FOR_PROFILE = 8 << 20 };

bool trace_file_is_due(const struct trace_file *file)
{
    return file->block.size >= MIN(file->limit / BLOCKS_IN_LIMIT, LARGEST_BLOCK);
}

static bool append(struct trace_file *file, const struct bytes *framed)
{
    const struct experiment *experiment = file->experiment;
    if (file->fd < 0 && experiment->folder) {
        AUTO_FREE char *path = folder_trace_path(experiment->folder, experiment->job->rank);
        file->fd = file_create(path);
    }
    size_t done = 0;
    for (ssize_t more; done < framed->size &&
                       (more = write(file->fd, framed->data + done, framed->size - done)) > 0;)
        done += more;
    file->size += done;
    return done == framed->size;
}

void trace_file_flush(struct trace_file *file)
{
    if (file->block.size && !file->has_stopped) {
        AUTO_BYTES struct bytes sealed = bytes_seal(TRACE_MAGIC, &file->block);
        AUTO_BYTES struct bytes framed = {0};
        bytes_put_number(&framed, sealed.size);
        bytes_append(&framed, sealed.data, sealed.size);
        if ((file->has_stopped = file->size + framed.size > file->limit)) {
            warn("the timeline stopped at --trace-limit; the profile is whole");
        } else if ((file->has_stopped = !append(file, &framed))) {
            warn("the timeline stopped, since it cannot be written: %s", strerror(errno));
            /* The profile matters more. */
            uint64_t kept = file->size - MIN(file->size / 2, ROOM_FOR_PROFILE);
            file->size = ftruncate(file->fd, (off_t)kept) == 0 ? kept : file->size;
        }
    }
    file->block.size = 0;
}

/* The last quarter is for samples. Each time half of what is left of it is used, half as many are
 * kept, so they last for a run of any length. */
uint64_t trace_file_thinning(const struct trace_file *file)
{
    uint64_t left = file->limit - file->size, thinning = 0;
    for (uint64_t mark = file->limit / 4; left < mark; mark /= 2)
        thinning = thinning ? 2 * thinning : 1;
    return thinning;
}
