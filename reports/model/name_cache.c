#include "reports/model/name_cache.h"

#include "format/folder.h"
#include "symbolize/demangle.h"

static const char MAGIC[] = "PRUNNAME";

enum { MOST_INLINED_FRAMES = 512 };

struct named_address *name_cache_entry(struct name_cache *cache, uint64_t address)
{
    uint32_t *number = map_at(&cache->numbers, 0, address);
    return ARRAY_NUMBERED(cache->entries, number, .address = address);
}

struct cache_reader {
    struct reader in;
    bool is_version_1; /* which spells every string out, and has no detail, aliases or unit */
    struct word_table *words;
    ARRAY(const char *) seen;
};

/* 0 and then the string when it first occurs, and afterwards its number from 1. */
static const char *read_word(struct cache_reader *reader)
{
    uint64_t number = reader->is_version_1 ? 0 : read_below(&reader->in, reader->seen.count + 1);
    if (number)
        return reader->seen.items[number - 1];
    if (reader->is_version_1)
        return keep_word(reader->words, name_within_limit(read_text(&reader->in)));
    const char *word = keep_word(reader->words, read_text(&reader->in));
    return *ARRAY_ADD(reader->seen) = word;
}

static source_frames read_frames(struct cache_reader *reader)
{
    source_frames frames = {0};
    for (uint64_t left = read_below(&reader->in, MOST_INLINED_FRAMES); left; left--) {
        struct source_frame *frame = ARRAY_ADD(frames);
        const char *name = read_word(reader);
        frame->name = name ? name : "";
        frame->file = read_word(reader);
        frame->line = read_below(&reader->in, UINT32_MAX);
        frame->at_file = read_word(reader);
        frame->at_line = read_below(&reader->in, UINT32_MAX);
        frame->callee = read_word(reader);
        frame->aliases = reader->is_version_1 ? NULL : read_word(reader);
        frame->unit = reader->is_version_1 ? NULL : read_word(reader);
    }
    return frames;
}

void name_cache_read(struct name_cache *cache, const char *path)
{
    AUTO_BYTES struct bytes file = {0};
    AUTO_BYTES struct bytes payload = {0};
    if (!file_read(path, &file) || error_discard(bytes_unseal(MAGIC, &file, &payload)))
        return;
    struct cache_reader reader = {.is_version_1 = sealed_version(&file) == 1,
                                  .words = &cache->words};
    for (reader.in = reader_of(&payload); reader_has_more(&reader.in);) {
        struct named_address read = {.address = read_number(&reader.in)};
        read.detail =
            reader.is_version_1 ? DETAIL_UNKNOWN : read_below(&reader.in, DETAIL_DWARF + 1);
        read.frames = read_frames(&reader);
        struct named_address *entry = name_cache_entry(cache, read.address);
        if (reader.in.failed || entry->frames.count)
            free(read.frames.items);
        else
            *entry = read;
    }
    free(reader.seen.items);
}

/* Equal strings have one address, since they are all from one table. */
static void put_word(struct bytes *out, struct map *numbers, const char *word)
{
    uint32_t *number = map_at(numbers, 1, (uintptr_t)word);
    bytes_put_number(out, *number);
    if (!*number) {
        *number = numbers->count;
        bytes_put_text(out, word);
    }
}

void name_cache_write(const struct name_cache *cache, const char *path)
{
    AUTO_BYTES struct bytes payload = {0};
    struct map numbers = {0};
    ARRAY_EACH (entry, cache->entries) {
        if (!entry->frames.count)
            continue;
        bytes_put_number(&payload, entry->address);
        bytes_put_number(&payload, entry->detail);
        bytes_put_number(&payload, entry->frames.count);
        ARRAY_EACH (frame, entry->frames) {
            put_word(&payload, &numbers, frame->name);
            put_word(&payload, &numbers, frame->file);
            bytes_put_number(&payload, frame->line);
            put_word(&payload, &numbers, frame->at_file);
            bytes_put_number(&payload, frame->at_line);
            put_word(&payload, &numbers, frame->callee);
            put_word(&payload, &numbers, frame->aliases);
            put_word(&payload, &numbers, frame->unit);
        }
    }
    map_free(&numbers);
    AUTO_BYTES struct bytes file = bytes_seal(MAGIC, &payload);
    file_publish(path, &file, PUBLISH_REPLACE);
}

void name_cache_free(struct name_cache *cache)
{
    ARRAY_EACH (entry, cache->entries)
        free(entry->frames.items);
    free(cache->entries.items);
    map_free(&cache->numbers);
    word_table_free(&cache->words);
}
