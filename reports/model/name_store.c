#include "reports/model/name_store.h"

#include "format/folder.h"
#include "symbolize/elf_file.h"

static const char MAGIC[] = "PRUNNAME";

enum { MOST_INLINED_FRAMES = 512 };

struct named_address {
    uint64_t address;
    source_frames frames;
};

struct name_store {
    const char *folder;
    struct profile_module module;
    pthread_mutex_t lock;
    bool wants_source;
    bool usually_wants_source;
    bool read_cache;
    bool sought_file;
    bool has_news;
    struct symbolizer *symbolizer;
    struct map numbers; /* from an address to 1 + its index in `entries` */
    ARRAY(struct named_address) entries;
};

static source_frames remember(struct name_store *store, uint64_t address, source_frames frames)
{
    *ARRAY_ADD(store->entries) = (struct named_address){address, frames};
    *map_at(&store->numbers, 0, address) = store->entries.count;
    return frames;
}

static char *read_optional(struct reader *in)
{
    char *text = read_text(in);
    if (*text)
        return text;
    free(text);
    return NULL;
}

static char *cache_path(const struct name_store *store, bool has_source)
{
    char *path = folder_names_path(store->folder, store->module.id);
    return has_source == store->usually_wants_source
               ? path
               : reconcat(path, path, has_source ? ".source" : ".symbols", NULL);
}

static void read_cache(struct name_store *store, bool has_source)
{
    AUTO_FREE char *path = cache_path(store, has_source);
    AUTO_BYTES struct bytes file = {0};
    AUTO_BYTES struct bytes payload = {0};
    if (!file_read(path, &file) || error_discard(bytes_unseal(MAGIC, &file, &payload)))
        return;
    struct reader in = reader_of(&payload);
    while (reader_has_more(&in)) {
        uint64_t address = read_number(&in);
        source_frames frames = {0};
        for (uint64_t left = read_below(&in, MOST_INLINED_FRAMES); left; left--) {
            struct source_frame *frame = ARRAY_ADD(frames);
            frame->name = read_text(&in);
            frame->file = read_optional(&in);
            frame->line = read_below(&in, UINT32_MAX);
            frame->at_file = read_optional(&in);
            frame->at_line = read_below(&in, UINT32_MAX);
            frame->callee = read_optional(&in);
        }
        if (in.failed || !frames.count || *map_at(&store->numbers, 0, address))
            source_frames_free(&frames);
        else
            remember(store, address, frames);
    }
}

static void write_cache(const struct name_store *store)
{
    AUTO_BYTES struct bytes payload = {0};
    ARRAY_EACH (entry, store->entries) {
        bytes_put_number(&payload, entry->address);
        bytes_put_number(&payload, entry->frames.count);
        ARRAY_EACH (frame, entry->frames) {
            bytes_put_text(&payload, frame->name);
            bytes_put_text(&payload, frame->file);
            bytes_put_number(&payload, frame->line);
            bytes_put_text(&payload, frame->at_file);
            bytes_put_number(&payload, frame->at_line);
            bytes_put_text(&payload, frame->callee);
        }
    }
    AUTO_FREE char *path = cache_path(store, store->wants_source);
    AUTO_BYTES struct bytes file = bytes_seal(MAGIC, &payload);
    file_publish(path, &file, PUBLISH_REPLACE);
}

static struct symbolizer *open_file(const struct name_store *store)
{
    const struct profile_module *module = &store->module;
    AUTO_FREE char *kept = folder_module_path(store->folder, module->id);
    /* The original comes first: split DWARF and dwz files are found relative to it. */
    Elf *elf = elf_file_open_matching(module->path, module->id);
    if (!elf)
        elf = elf_file_open_matching(kept, module->id);
    return elf ? symbolizer_open(elf, module->path, store->wants_source) : NULL;
}

struct name_store *name_library_store(struct name_library *library,
                                      const struct profile_module *module, bool wants_source,
                                      bool usually_wants_source)
{
    struct name_store *store = NULL;
    pthread_mutex_lock(&library->lock);
    ARRAY_EACH (known, library->stores)
        if (strcmp((*known)->module.id, module->id) == 0 &&
            strcmp((*known)->module.path, module->path) == 0)
            store = *known;
    if (!store) {
        store = *ARRAY_ADD(library->stores) = xcalloc(1, sizeof *store);
        *store = (struct name_store){
            .folder = library->folder,
            .module = {xstrdup(module->path), xstrdup(module->id), module->flags},
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .wants_source = wants_source,
            .usually_wants_source = usually_wants_source};
    }
    pthread_mutex_unlock(&library->lock);
    return store;
}

static source_frames find(struct name_store *store, uint64_t address)
{
    if (!store->read_cache)
        read_cache(store, store->wants_source);
    store->read_cache = true;
    if (!store->sought_file && !*map_at(&store->numbers, 0, address)) {
        store->sought_file = true;
        store->symbolizer = open_file(store);
        /* Without the file, names of the other kind are better than none. */
        if (!store->symbolizer)
            read_cache(store, !store->wants_source);
    }
    uint32_t number = *map_at(&store->numbers, 0, address);
    if (number)
        return store->entries.items[number - 1].frames;
    if (!store->symbolizer)
        return (source_frames){0};
    store->has_news = true;
    return remember(store, address, symbolizer_describe(store->symbolizer, address));
}

source_frames name_store_find(struct name_store *store, uint64_t address)
{
    pthread_mutex_lock(&store->lock);
    source_frames frames = *store->module.id ? find(store, address) : (source_frames){0};
    pthread_mutex_unlock(&store->lock);
    return frames;
}

static void close_store(struct name_store *store)
{
    if (store->has_news) {
        /* Another task of --merge may have added to it meanwhile. */
        read_cache(store, store->wants_source);
        write_cache(store);
    }
    symbolizer_close(store->symbolizer);
    ARRAY_EACH (entry, store->entries)
        source_frames_free(&entry->frames);
    free(store->entries.items);
    map_free(&store->numbers);
    free(store->module.path);
    free(store->module.id);
    free(store);
}

void name_library_close(struct name_library *library)
{
    ARRAY_EACH (store, library->stores)
        close_store(*store);
    free(library->stores.items);
}
