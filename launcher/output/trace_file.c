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

/* Leaves the cause of a failure in errno. */
static bool write_unwritten(struct trace_file *file)
{
    if (file->fd < 0) {
        const struct experiment *experiment = file->experiment;
        AUTO_FREE char *path = folder_trace_path(experiment->folder, experiment->job->rank);
        if ((file->fd = file_create(path)) < 0)
            return false;
    }
    for (size_t done = 0; done < file->unwritten.size;) {
        ssize_t more = write(file->fd, file->unwritten.data + done, file->unwritten.size - done);
        if (more <= 0)
            return false;
        done += more;
        file->written += more;
    }
    return true;
}

static void give_up(struct trace_file *file)
{
    warn("the timeline stopped, since it cannot be written: %s", strerror(errno));
    file->has_failed = file->has_stopped = true;
    /* The profile matters more, so it gets some of the room. */
    uint64_t kept = file->written - MIN(file->written / 2, ROOM_FOR_PROFILE);
    if (file->fd >= 0 && ftruncate(file->fd, (off_t)kept) == 0)
        file->written = kept;
}

/* Runs on the worker's thread. */
static void write_block(void *argument)
{
    AUTO_FREE struct block *block = argument;
    struct trace_file *file = block->file;
    bytes_append(&file->unwritten, block->framed.data, block->framed.size);
    bytes_free(&block->framed);
    file->lacks_folder = !file->experiment->folder;
    if (!file->experiment->folder)
        return;
    if (!file->has_failed && !write_unwritten(file))
        give_up(file);
    file->unwritten.size = 0;
}

/* NULL if there is room for so many more bytes. */
static const char *why_no_room(const struct trace_file *file, size_t size)
{
    if (file->size + size > file->limit)
        return "at --trace-limit";
    if (file->size - file->written <= LARGEST_BACKLOG)
        return NULL;
    return file->lacks_folder ? "because its folder could not be written"
                              : "because the disk cannot keep up";
}

void trace_file_flush(struct trace_file *file)
{
    struct block block = {.file = file};
    if (file->block.size && !file->has_stopped) {
        AUTO_BYTES struct bytes sealed = bytes_seal(TRACE_MAGIC, &file->block);
        bytes_put_block(&block.framed, &sealed);
        const char *cause = why_no_room(file, block.framed.size);
        if (cause) {
            warn("the timeline stopped %s; the profile is whole", cause);
            file->has_stopped = true;
            block.framed.size = 0;
        }
    }
    file->block.size = 0;
    file->size += block.framed.size;
    if (file->size > file->written && !file->has_failed)
        worker_post(write_block, xmemdup(&block, sizeof block, sizeof block));
    else
        bytes_free(&block.framed);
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
