#include "reports/model/name_store.h"

#include "format/folder.h"
#include "reports/model/loop_cache.h"
#include "reports/model/name_cache.h"
#include "symbolize/elf_file.h"

struct name_store {
    const char *folder;
    struct profile_module module;
    pthread_mutex_t lock;
    bool wants_source;
    bool usually_wants_source;
    bool has_read_cache;
    bool has_read_other_kind;
    bool has_sought_file;
    bool has_only_extract; /* which may lack the machine code */
    bool has_news;
    struct symbolizer *symbolizer;
    enum name_detail detail; /* the symbolizer's */
    struct name_cache cache;
    struct map settled; /* the addresses that were asked for: their frames stay as they are */
    bool has_read_loops;
    bool has_new_loops;
    struct loop_cache loops;
};

static char *cache_path(const struct name_store *store, bool has_source)
{
    char *path = folder_names_path(store->folder, store->module.id);
    return reconcat(path, path, has_source ? ".frames" : ".functions", NULL);
}

/* Version 1's files are left as they are, for the release that wrote them. */
static void read_caches(struct name_store *store, bool has_source)
{
    AUTO_FREE char *path = cache_path(store, has_source);
    name_cache_read(&store->cache, path);
    AUTO_FREE char *old_path = folder_names_path(store->folder, store->module.id);
    if (has_source != store->usually_wants_source)
        old_path = reconcat(old_path, old_path, has_source ? ".source" : ".symbols", NULL);
    name_cache_read(&store->cache, old_path);
}

static void seek_file(struct name_store *store)
{
    if (store->has_sought_file || !*store->module.id)
        return;
    store->has_sought_file = true;
    AUTO_FREE char *kept = folder_module_path(store->folder, store->module.id);
    /* The original comes first: split DWARF and dwz files are found relative to it. */
    const char *paths[] = {store->module.path, kept};
    TABLE_EACH (path, paths) {
        Elf *elf = store->symbolizer ? NULL : elf_file_open_matching(*path, store->module.id);
        if (elf)
            store->symbolizer = symbolizer_open(&(struct symbolizer_input){
                elf, *path, store->module.path, store->wants_source, &store->cache.words});
    }
    AUTO_FREE char *extract_path = folder_extract_path(store->folder, store->module.id);
    AUTO_CLOSE int packed = store->symbolizer ? -1 : file_open_regular(extract_path);
    Elf *extract = elf_file_unpack(packed);
    if ((store->has_only_extract = extract))
        store->symbolizer = symbolizer_open(&(struct symbolizer_input){
            extract, NULL, store->module.path, store->wants_source, &store->cache.words});
    store->detail = store->symbolizer ? symbolizer_detail(store->symbolizer) : DETAIL_UNKNOWN;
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

/* Version 1 does not say what its names came from, and that may be gone by now. */
static int worth(source_frames frames)
{
    if (!frames.count)
        return -1;
    const struct source_frame *frame = &frames.items[0];
    return !strstr(frame->name, "+0x") + (frame->at_line != 0) + (frame->line != 0);
}

static void improve(struct name_store *store, struct named_address *entry)
{
    enum name_detail detail;
    source_frames frames = symbolizer_describe(store->symbolizer, entry->address, &detail);
    bool is_better = detail > entry->detail && worth(frames) >= worth(entry->frames);
    free(is_better ? entry->frames.items : frames.items);
    if (is_better)
        entry->frames = frames;
    store->has_news |= detail > entry->detail;
    entry->detail = MAX(entry->detail, detail);
}

static source_frames find(struct name_store *store, uint64_t address)
{
    if (!store->has_read_cache)
        read_caches(store, store->wants_source);
    store->has_read_cache = true;
    struct named_address *entry = name_cache_entry(&store->cache, address);
    uint32_t *is_settled = map_at(&store->settled, 0, address);
    if (*is_settled || entry->detail >= (store->wants_source ? DETAIL_DWARF : DETAIL_DEBUG_SYMBOLS))
        return entry->frames;
    *is_settled = true;
    seek_file(store);
    if (store->detail > entry->detail)
        improve(store, entry);
    /* Without the file, names of the other kind are better than none. */
    if (!entry->frames.count && !store->has_read_other_kind) {
        store->has_read_other_kind = true;
        read_caches(store, !store->wants_source);
    }
    return name_cache_entry(&store->cache, address)->frames;
}

enum name_detail name_store_detail(struct name_store *store)
{
    pthread_mutex_lock(&store->lock);
    seek_file(store);
    pthread_mutex_unlock(&store->lock);
    return store->detail;
}

source_frames name_store_find(struct name_store *store, uint64_t address)
{
    pthread_mutex_lock(&store->lock);
    source_frames frames = *store->module.id ? find(store, address) : (source_frames){0};
    pthread_mutex_unlock(&store->lock);
    return frames;
}

bool name_store_is_partial(struct name_store *store, uint64_t address)
{
    pthread_mutex_lock(&store->lock);
    bool is_partial = name_cache_entry(&store->cache, address)->detail == DETAIL_PARTIAL_DWARF;
    pthread_mutex_unlock(&store->lock);
    return is_partial;
}

static char *loops_path(const struct name_store *store)
{
    char *path = folder_names_path(store->folder, store->module.id);
    return reconcat(path, path, ".loops", NULL);
}

static const struct cached_function *find_loops(struct name_store *store, uint64_t address)
{
    AUTO_FREE char *path = store->has_read_loops ? NULL : loops_path(store);
    if (path)
        loop_cache_read(&store->loops, path);
    store->has_read_loops = true;
    const struct cached_function *known = loop_cache_find(&store->loops, address);
    seek_file(store);
    /* The debug file that gave the cache its lines may be gone. */
    bool is_good =
        known && (known->is_new || known->detail > store->detail ||
                  (known->detail == store->detail && known->finder == loop_finder_version()));
    if (is_good || !store->symbolizer)
        return known;
    struct cached_function found = {.finder = loop_finder_version(), .is_new = true};
    found.code = symbolizer_loops(store->symbolizer, address, &found.detail);
    if (store->has_only_extract && found.code.state == CODE_NOT_IN_FILE) {
        function_loops_free(&found.code);
        return known;
    }
    store->has_new_loops = true;
    return loop_cache_put(&store->loops, found);
}

const struct function_loops *name_store_loops(struct name_store *store, uint64_t address)
{
    static const struct function_loops missing = {.state = CODE_FILE_MISSING};
    pthread_mutex_lock(&store->lock);
    const struct cached_function *found = *store->module.id ? find_loops(store, address) : NULL;
    pthread_mutex_unlock(&store->lock);
    return found ? &found->code : &missing;
}

static void close_store(struct name_store *store)
{
    if (store->has_new_loops) {
        AUTO_FREE char *path = loops_path(store);
        loop_cache_read(&store->loops, path);
        loop_cache_write(&store->loops, path);
    }
    loop_cache_free(&store->loops);
    if (store->has_news) {
        /* Another task of --merge may have added to it meanwhile. */
        AUTO_FREE char *path = cache_path(store, store->wants_source);
        name_cache_read(&store->cache, path);
        name_cache_write(&store->cache, path);
    }
    symbolizer_close(store->symbolizer);
    name_cache_free(&store->cache);
    map_free(&store->settled);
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
