#include "launcher/output/trace_file.h"

#include "base/support.h"
#include "format/folder.h"
#include "launcher/cli/messages.h"
#include "launcher/output/worker.h"

enum {
    LARGEST_BLOCK = 256 * 1024,
    BLOCKS_IN_LIMIT = 64,
    ROOM_FOR_PROFILE = 8 << 20,
    LARGEST_BACKLOG = 16 << 20,
};

struct block {
    struct trace_file *file;
    struct bytes framed;
};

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
    file->written += done;
    return done == framed->size;
}

/* Runs on the worker's thread. */
static void write_block(void *argument)
{
    AUTO_FREE struct block *block = argument;
    struct trace_file *file = block->file;
    if (!file->has_failed && !append(file, &block->framed)) {
        warn("the timeline stopped, since it cannot be written: %s", strerror(errno));
        file->has_failed = file->has_stopped = true;
        /* The profile matters more. */
        uint64_t kept = file->written - MIN(file->written / 2, ROOM_FOR_PROFILE);
        if (ftruncate(file->fd, (off_t)kept) == 0)
            file->written = kept;
    }
    bytes_free(&block->framed);
}

void trace_file_flush(struct trace_file *file)
{
    if (file->block.size && !file->has_stopped) {
        AUTO_BYTES struct bytes sealed = bytes_seal(TRACE_MAGIC, &file->block);
        struct block block = {.file = file};
        bytes_put_number(&block.framed, sealed.size);
        bytes_append(&block.framed, sealed.data, sealed.size);
        const char *cause = file->size + block.framed.size > file->limit ? "at --trace-limit"
                            : file->size - file->written > LARGEST_BACKLOG
                                ? "because the disk cannot keep up"
                                : NULL;
        if (cause) {
            warn("the timeline stopped %s; the profile is whole", cause);
            file->has_stopped = true;
            bytes_free(&block.framed);
        } else {
            file->size += block.framed.size;
            worker_post(write_block, xmemdup(&block, sizeof block, sizeof block));
        }
    }
    file->block.size = 0;
}

uint64_t trace_file_size(const struct trace_file *file)
{
    return file->has_failed ? file->written : file->size;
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
