#include "reports/compare/part_keys.h"

#include "base/map.h"

struct entry {
    uint64_t key;   /* the hash of its name, and then of whatever else it needs */
    uint64_t place; /* a hash */
    uint32_t line;
    uint32_t run;
    size_t index; /* in the result */
};

typedef ARRAY(struct entry) entry_list;

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return a->key != b->key       ? COMPARE(a->key, b->key)
           : a->run != b->run     ? COMPARE(a->run, b->run)
           : a->place != b->place ? COMPARE(a->place, b->place)
                                  : COMPARE(a->line, b->line);
}

static uint64_t extended(uint64_t key, uint64_t number)
{
    return hash_text(key + number * UINT64_C(0x9e3779b97f4a7c15), "+");
}

/* The entries from `first` to `end` have one key, and are in the order of their runs. */
typedef void refinement(struct entry *first, struct entry *end, size_t base_runs);

/* If the sides have no place in common, as when only one was built with -g, all stay one part. */
static void tell_places_apart(struct entry *first, struct entry *end, size_t base_runs)
{
    bool is_ambiguous = false, has_common_place = false;
    for (const struct entry *at = first + 1; at < end; at++)
        is_ambiguous |= at->run == at[-1].run && at->place != at[-1].place;
    if (!is_ambiguous)
        return;
    struct map in_base = {0};
    for (const struct entry *at = first; at < end; at++)
        if (at->run < base_runs)
            *map_at(&in_base, 0, at->place) = true;
        else
            has_common_place |= *map_at(&in_base, 0, at->place);
    map_free(&in_base);
    bool is_on_one_side = first->run >= base_runs || end[-1].run < base_runs;
    for (struct entry *at = first; at < end; at++)
        if (has_common_place || is_on_one_side)
            at->key = extended(at->key, at->place);
        else
            at->line = 0;
}

static void tell_lines_apart(struct entry *first, struct entry *end, size_t base_runs)
{
    (void)base_runs;
    uint32_t fewest = UINT32_MAX, most = 0, lines = 0;
    for (const struct entry *at = first; at < end; at++) {
        bool starts_run = at == first || at->run != at[-1].run;
        lines = starts_run ? 1 : lines + (at->line != at[-1].line);
        if (at + 1 == end || at[1].run != at->run) {
            fewest = MIN(fewest, lines);
            most = MAX(most, lines);
        }
    }
    uint32_t order = 0;
    for (struct entry *at = first; at < end && most > 1; at++) {
        order = at == first || at->run != at[-1].run ? 0 : order + (at->line != at[-1].line);
        at->key = extended(at->key, fewest == most ? order : at->line);
    }
}

static void refine(entry_list *entries, refinement *refine_group, size_t base_runs)
{
    ARRAY_SORT(*entries, compare_entries);
    for (size_t first = 0, end = 0; first < entries->count; first = end) {
        while (end < entries->count && entries->items[end].key == entries->items[first].key)
            end++;
        refine_group(&entries->items[first], &entries->items[end], base_runs);
    }
}

uint64_t *part_keys(const struct part_list *const *lists, size_t runs, size_t base_runs)
{
    entry_list entries = {0};
    for (size_t run = 0; run < runs; run++)
        ARRAY_EACH (part, lists[run]->parts) {
            struct entry entry = {hash_text(0, part->name), hash_text(0, part->place), part->line,
                                  run, entries.count};
            if (part->is_sampled_line) {
                entry.key = extended(entry.key, part->line - part->first_line);
                entry.line = 0;
            }
            *ARRAY_ADD(entries) = entry;
        }
    refine(&entries, tell_places_apart, base_runs);
    refine(&entries, tell_lines_apart, base_runs);
    uint64_t *keys = xcalloc(entries.count + 1, sizeof *keys);
    ARRAY_EACH (entry, entries)
        keys[entry->index] = entry->key;
    free(entries.items);
    return keys;
}
