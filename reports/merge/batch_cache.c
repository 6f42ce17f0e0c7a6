#include "reports/merge/batch_cache.h"

#include <sys/stat.h>

#include "format/folder.h"
#include "reports/merge/model_coding.h"

static const char MAGIC[] = "PRUNMERG";

/* Raise it when ranks are merged otherwise. A change of the model's fields needs nothing here. */
enum { MODEL_VERSION = 5 };

uint64_t batch_fingerprint(const struct model *model, const rank_list *ranks)
{
    const struct selection *selection = &model->selection;
    if (selection_filters_time(selection) || selection->ranks.count || selection->metric)
        return 0;
    uint64_t hash =
        hash_text(model->catalog.groups->fingerprint + model_encoding_fingerprint() + MODEL_VERSION,
                  PRUN_VERSION);
    ARRAY_EACH (rank, *ranks) {
        AUTO_FREE char *path = rank_file_path(model->folder, &model->gathered, *rank);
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

/* Debug files that have been installed since give better names than the cache has. */
static bool names_are_current(struct reader *in, struct model *batch)
{
    struct catalog now = catalog_new(batch->catalog.names, batch->catalog.groups);
    bool are_current = true;
    ARRAY_EACH (module, batch->catalog.modules) {
        uint32_t number = catalog_module(&now, &(*module)->identity);
        are_current &= name_store_detail(now.modules.items[number]->names) <= read_number(in);
    }
    catalog_free(&now);
    return are_current;
}

bool batch_cache_read(struct model *batch, const rank_list *ranks, uint64_t fingerprint)
{
    AUTO_FREE char *path = cache_path(batch, ranks);
    AUTO_BYTES struct bytes file = {0};
    AUTO_BYTES struct bytes payload = {0};
    if (!fingerprint || !file_read(path, &file) ||
        error_discard(bytes_unseal(MAGIC, &file, &payload)))
        return false;
    struct reader in = reader_of(&payload);
    const rank_list *read = &batch->overview.ranks;
    return read_number(&in) == fingerprint && model_decode(&in, batch) &&
           read->count == ranks->count &&
           memcmp(read->items, ranks->items, read->count * sizeof *read->items) == 0 &&
           names_are_current(&in, batch) && !in.failed && !reader_has_more(&in);
}

bool batch_cache_write(const struct model *batch, const rank_list *ranks, uint64_t fingerprint)
{
    /* A module or a file that is out of reach now may be there next time. */
    bool is_final = fingerprint && !batch->overview.damaged.count;
    ARRAY_EACH (module, batch->catalog.modules)
        is_final &=
            !(*module)->lacks_dwarf_part && (!(*module)->lacks_names || !*(*module)->identity.id);
    if (!is_final)
        return true;
    AUTO_FREE char *path = cache_path(batch, ranks);
    AUTO_BYTES struct bytes payload = {0};
    bytes_put_number(&payload, fingerprint);
    model_encode(batch, &payload);
    ARRAY_EACH (module, batch->catalog.modules)
        bytes_put_number(&payload, name_store_detail((*module)->names));
    AUTO_BYTES struct bytes file = bytes_seal(MAGIC, &payload);
    return file_publish(path, &file, PUBLISH_REPLACE);
}
