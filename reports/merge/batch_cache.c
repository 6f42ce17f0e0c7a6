#include "reports/merge/batch_cache.h"

#include <sys/stat.h>

#include "format/folder.h"

static const char MAGIC[] = "PRUNMERG";

/* Raise it with any change to what a model holds or how it is written. */
enum { MODEL_VERSION = 4 };

uint64_t batch_fingerprint(const struct model *model, const rank_list *ranks)
{
    const struct selection *selection = &model->selection;
    if (selection_filters_time(selection) || selection->ranks.count || selection->event)
        return 0;
    uint64_t hash = hash_text(model->catalog.groups->fingerprint + MODEL_VERSION, PRUN_VERSION);
    ARRAY_EACH (rank, *ranks) {
        AUTO_FREE char *path = folder_rank_path(model->folder, *rank);
        struct stat status = {0};
        stat(path, &status);
        const uint64_t facts[] = {*rank, status.st_size, status.st_mode, status.st_mtim.tv_sec,
                                  status.st_mtim.tv_nsec};
        TABLE_EACH (fact, facts)
            hash = hash_text(hash + *fact, NULL);
    }
    return hash | 1;
}

static char *cache_path(const struct model *model, const rank_list *ranks)
{
    return formatted(
        "%s/" FOLDER_MERGED "/%u%s%s", model->folder, ranks->items[0] / RANKS_PER_FOLDER,
        model->selection.keeps_leaves ? ".leaves" : "", model->selection.by_line ? ".lines" : "");
}

bool batch_cache_read(const struct model *model, const rank_list *ranks, uint64_t fingerprint,
                      struct bytes *written)
{
    AUTO_FREE char *path = cache_path(model, ranks);
    AUTO_BYTES struct bytes file = {0};
    if (fingerprint && file_read(path, &file) &&
        !error_discard(bytes_unseal(MAGIC, &file, written)) &&
        written->size >= sizeof fingerprint &&
        memcmp(written->data + (written->size -= sizeof fingerprint), &fingerprint,
               sizeof fingerprint) == 0)
        return true;
    bytes_free(written);
    return false;
}

bool batch_cache_write(const struct model *model, const rank_list *ranks, uint64_t fingerprint,
                       const struct bytes *written)
{
    /* A module or a file that is out of reach now may be there next time. */
    bool is_final = fingerprint && !model->overview.damaged.count;
    ARRAY_EACH (module, model->catalog.modules)
        is_final &= !(*module)->lacks_names || !*(*module)->identity.id;
    if (!is_final)
        return true;
    AUTO_FREE char *path = cache_path(model, ranks);
    AUTO_BYTES struct bytes payload = {0};
    bytes_append(&payload, written->data, written->size);
    bytes_append(&payload, &fingerprint, sizeof fingerprint);
    AUTO_BYTES struct bytes file = bytes_seal(MAGIC, &payload);
    return file_publish(path, &file, PUBLISH_REPLACE);
}
