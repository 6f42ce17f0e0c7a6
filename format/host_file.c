#include "format/host_file.h"

#include <dirent.h>

#include "base/job.h"
#include "format/folder.h"

enum { LONGEST_INDEX_BYTES = 16 * MOST_GATHERED_RANKS };

struct bytes host_file_encode(const host_index *index, const struct bytes *contents)
{
    AUTO_BYTES struct bytes payload = {0};
    ARRAY_EACH (entry, *index) {
        bytes_put_number(&payload, entry->rank);
        bytes_put_number(&payload, entry->size);
    }
    struct bytes file = bytes_seal(HOST_MAGIC, &payload);
    bytes_append(&file, contents->data, contents->size);
    return file;
}

/* Returns where the first rank's profile starts, or 0. */
static off_t read_index(int fd, host_index *index)
{
    unsigned char start[LONGEST_INDEX_BYTES];
    ssize_t size = pread(fd, start, sizeof start, 0);
    AUTO_BYTES struct bytes payload = {0};
    struct reader rest;
    if (size <= 0 || error_discard(bytes_unseal_first(HOST_MAGIC, &(struct bytes){start, size, 0},
                                                      &payload, &rest)))
        return 0;
    struct reader in = reader_of(&payload);
    for (int left = MOST_GATHERED_RANKS; left && reader_has_more(&in); left--) {
        struct host_entry entry = {.rank = read_below(&in, MAX_RANKS)};
        entry.size = read_below(&in, LARGEST_GATHERED_BYTES + 1);
        if (!in.failed)
            *ARRAY_ADD(*index) = entry;
    }
    return in.failed ? 0 : rest.at - start;
}

bool host_file_list(const char *path, host_index *index)
{
    AUTO_CLOSE int fd = file_open_regular(path);
    return fd >= 0 && read_index(fd, index);
}

/* A running job replaces the file, so the index is read anew, through the same descriptor. */
static struct error *read_from_host(const char *path, unsigned rank, struct bytes *file)
{
    AUTO_CLOSE int fd = file_open_regular(path);
    if (fd < 0)
        return error_from_errno("%m");
    host_index index = {0};
    off_t offset = read_index(fd, &index);
    bool is_read = false;
    for (size_t i = 0; offset && !is_read && i < index.count; i++) {
        size_t size = index.items[i].size;
        is_read = index.items[i].rank == rank &&
                  pread(fd, bytes_reserve(file, size), size, offset) == (ssize_t)size;
        file->size += is_read ? size : 0;
        offset += (off_t)size;
    }
    free(index.items);
    return is_read ? NULL : error_new(CUT_SHORT_MESSAGE);
}

static void add_host(struct gathered_ranks *gathered, char *path)
{
    host_index index = {0};
    host_file_list(path, &index);
    *ARRAY_ADD(gathered->paths) = path;
    ARRAY_EACH (entry, index) {
        uint32_t *number = map_at(&gathered->numbers, 0, entry->rank);
        if (*number)
            continue;
        *number = gathered->paths.count;
        *ARRAY_ADD(gathered->ranks) = entry->rank;
    }
    free(index.items);
}

struct gathered_ranks gathered_ranks_find(const char *folder)
{
    struct gathered_ranks gathered = {0};
    AUTO_FREE char *top = concat(folder, "/" FOLDER_HOSTS, NULL);
    DIR *hosts = opendir(top);
    if (!hosts)
        return gathered;
    for (const struct dirent *entry; (entry = readdir(hosts));) {
        const char *suffix = strrchr(entry->d_name, '.');
        if (suffix && strcmp(suffix, HOST_FILE_SUFFIX) == 0)
            add_host(&gathered, concat(top, "/", entry->d_name, NULL));
    }
    closedir(hosts);
    return gathered;
}

void gathered_ranks_leave_out(struct gathered_ranks *gathered, unsigned rank)
{
    if (map_get(&gathered->numbers, 0, rank))
        *map_at(&gathered->numbers, 0, rank) = 0;
}

void gathered_ranks_free(struct gathered_ranks *gathered)
{
    word_list_free(&gathered->paths);
    map_free(&gathered->numbers);
    free(gathered->ranks.items);
    *gathered = (struct gathered_ranks){0};
}

char *rank_file_path(const char *folder, const struct gathered_ranks *gathered, unsigned rank)
{
    uint32_t number = map_get(&gathered->numbers, 0, rank);
    return number ? xstrdup(gathered->paths.items[number - 1]) : folder_rank_path(folder, rank);
}

struct error *rank_file_read(const char *folder, const struct gathered_ranks *gathered,
                             unsigned rank, struct bytes *file)
{
    uint32_t number = map_get(&gathered->numbers, 0, rank);
    struct error *error =
        number ? read_from_host(gathered->paths.items[number - 1], rank, file) : NULL;
    if (number && !error)
        return NULL;
    /* A rank that was alone on its host moves to a file of its own as it ends. */
    AUTO_FREE char *path = folder_rank_path(folder, rank);
    if (!file_read(path, file))
        return error ? error : error_from_errno("%m");
    error_discard(error);
    return NULL;
}
