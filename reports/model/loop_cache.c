#include "reports/model/loop_cache.h"

#include "format/folder.h"

static const char MAGIC[] = "PRUNLOOP";

/* Raise it when loops are found or judged otherwise. */
enum { FINDER_VERSION = 1 };

enum { LOOP_NUMBERS = sizeof(struct code_loop) / sizeof(uint64_t) };

union loop_numbers {
    struct code_loop loop;
    uint64_t numbers[LOOP_NUMBERS];
};

uint64_t loop_finder_version(void)
{
    return (uint64_t)FINDER_VERSION << 16 | instructions_decoder_version();
}

const struct cached_function *loop_cache_find(const struct loop_cache *cache, uint64_t address)
{
    const struct span *extent = spans_find(&cache->extents, address);
    return extent ? cache->functions.items[extent->value] : NULL;
}

const struct cached_function *loop_cache_put(struct loop_cache *cache,
                                             struct cached_function function)
{
    struct span extent = {function.code.extent.start, function.code.extent.end,
                          cache->functions.count};
    struct cached_function *kept = *ARRAY_ADD(cache->functions) = xmalloc(sizeof *kept);
    *kept = function;
    span_list *extents = &cache->extents;
    const struct span *before = spans_before(extents, extent.start);
    size_t place = before ? before - extents->items + 1 : 0;
    if (before && before->start == extent.start) {
        place--;
    } else {
        ARRAY_ADD(*extents)->start = 0;
        memmove(extents->items + place + 1, extents->items + place,
                (extents->count - 1 - place) * sizeof extent);
    }
    extents->items[place] = extent;
    return kept;
}

static void read_loops(struct reader *in, struct function_loops *code)
{
    uint64_t count = read_below(in, LARGEST_FUNCTION_BYTES);
    while (code->loops.count < count && !in->failed) {
        union loop_numbers read;
        TABLE_EACH (number, read.numbers)
            *number = read_number(in);
        read.loop.start += code->extent.start;
        read.loop.anchor += read.loop.start;
        in->failed |= read.loop.outer > code->loops.count || read.loop.version_of - 1 >= count ||
                      read.loop.packed > read.loop.arithmetic;
        *ARRAY_ADD(code->loops) = read.loop;
    }
    uint64_t end = code->extent.start;
    for (uint64_t left = read_number(in); left && !in->failed; left--) {
        struct span *body = ARRAY_ADD(code->bodies);
        body->start = end + read_number(in);
        body->end = end = body->start + read_number(in);
        body->value = 1 + read_below(in, count);
    }
}

void loop_cache_read(struct loop_cache *cache, const char *path)
{
    AUTO_BYTES struct bytes file = {0};
    AUTO_BYTES struct bytes payload = {0};
    if (!file_read(path, &file) || error_discard(bytes_unseal(MAGIC, &file, &payload)))
        return;
    for (struct reader in = reader_of(&payload); reader_has_more(&in);) {
        struct cached_function read = {.code.extent.start = read_number(&in)};
        read.code.extent.end = read.code.extent.start + read_number(&in);
        read.detail = read_below(&in, DETAIL_DWARF + 1);
        read.finder = read_number(&in);
        read.code.state = read_below(&in, CODE_STATES);
        read.code.is_unoptimised = read_below(&in, 2);
        read_loops(&in, &read.code);
        if (in.failed || loop_cache_find(cache, read.code.extent.start))
            function_loops_free(&read.code);
        else
            loop_cache_put(cache, read);
    }
}

static void put_loops(struct bytes *out, const struct function_loops *code)
{
    bytes_put_number(out, code->loops.count);
    ARRAY_EACH (loop, code->loops) {
        union loop_numbers written = {*loop};
        written.loop.anchor -= loop->start;
        written.loop.start -= code->extent.start;
        TABLE_EACH (number, written.numbers)
            bytes_put_number(out, *number);
    }
    bytes_put_number(out, code->bodies.count);
    uint64_t end = code->extent.start;
    ARRAY_EACH (body, code->bodies) {
        bytes_put_number(out, body->start - end);
        bytes_put_number(out, body->end - body->start);
        bytes_put_number(out, body->value - 1);
        end = body->end;
    }
}

void loop_cache_write(const struct loop_cache *cache, const char *path)
{
    AUTO_BYTES struct bytes payload = {0};
    ARRAY_EACH (extent, cache->extents) {
        const struct cached_function *function = cache->functions.items[extent->value];
        bytes_put_number(&payload, extent->start);
        bytes_put_number(&payload, extent->end - extent->start);
        bytes_put_number(&payload, function->detail);
        bytes_put_number(&payload, function->finder);
        bytes_put_number(&payload, function->code.state);
        bytes_put_number(&payload, function->code.is_unoptimised);
        put_loops(&payload, &function->code);
    }
    AUTO_BYTES struct bytes file = bytes_seal(MAGIC, &payload);
    file_publish(path, &file, PUBLISH_REPLACE);
}

void loop_cache_free(struct loop_cache *cache)
{
    ARRAY_EACH (function, cache->functions) {
        function_loops_free(&(*function)->code);
        free(*function);
    }
    free(cache->functions.items);
    free(cache->extents.items);
}
