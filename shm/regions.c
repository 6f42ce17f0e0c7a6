#include "shm/regions.h"

#include "base/table.h"

enum { FOLDING_DEPTH = 64, LONGEST_CHAIN = 4096 };

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

uint64_t region_text_hash(const char *text, size_t length)
{
    uint64_t hash = mix(1, length), word = 0;
    for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        hash = mix(hash, word);
    }
    /* The last word may overlap the one before. */
    if (length >= sizeof word)
        memcpy(&word, text + length - sizeof word, sizeof word);
    else
        while (length)
            word = word << 8 | (unsigned char)text[--length];
    return mix(mix(hash, word), 0) | 1;
}

static uint32_t find_in_chain(const struct shm_regions *regions, uint32_t at, uint32_t parent,
                              uint64_t key)
{
    for (int left = LONGEST_CHAIN; at && at < MAX_REGION_PATHS && left; left--) {
        if (regions->paths[at].key == key && regions->paths[at].parent == parent)
            return at;
        at = regions->paths[at].next;
    }
    return 0;
}

static uint32_t find_above(const struct shm_regions *regions, uint32_t at, uint64_t key)
{
    for (int left = MAX_REGION_DEPTH; at && at < MAX_REGION_PATHS && left; left--) {
        if (regions->paths[at].key == key)
            return at;
        at = regions->paths[at].parent;
    }
    return 0;
}

static uint32_t take(_Atomic uint32_t *used, uint32_t amount, uint32_t limit)
{
    if (atomic_load(used) + amount >= limit)
        return 0;
    uint32_t first = atomic_fetch_add(used, amount) + 1;
    return first + amount <= limit ? first : 0;
}

static uint32_t make_path(struct shm_regions *regions, uint32_t parent, uint64_t key,
                          const struct region_name *name)
{
    size_t length = MIN(name->length, LONGEST_REGION_NAME);
    uint32_t text = length ? take(&regions->text_bytes_used, length + 1, SHM_REGION_TEXT_BYTES) : 0;
    uint32_t number = text || !length ? take(&regions->path_count, 1, MAX_REGION_PATHS) : 0;
    if (!number)
        return 0;
    if (length)
        memcpy(&regions->texts[text], name->text, length);
    struct shm_path *path = &regions->paths[number];
    path->number = name->number;
    path->text = text;
    path->parent = parent;
    path->depth = regions->paths[parent].depth + 1;
    path->kind = name->kind;
    path->api = name->api;
    atomic_store(&path->key, key);
    return number;
}

uint32_t regions_path(struct shm_regions *regions, uint32_t parent, const struct region_name *name)
{
    uint64_t text_hash = region_text_hash(name->text, MIN(name->length, LONGEST_REGION_NAME));
    uint64_t key = mix(mix(text_hash, name->number), name->kind) | 1;
    unsigned depth = regions->paths[parent].depth;
    uint32_t found = name->kind == REGION_FUNCTION || depth >= FOLDING_DEPTH
                         ? find_above(regions, parent, key)
                         : 0;
    if (found)
        return found;
    if (depth >= MAX_REGION_DEPTH) {
        atomic_fetch_or(&regions->troubles, REGIONS_TOO_DEEP);
        return 0;
    }
    _Atomic uint32_t *bucket = &regions->buckets[(mix(key, parent) >> 8) % SHM_REGION_BUCKETS];
    uint32_t head = atomic_load(bucket), made = 0;
    do {
        if ((found = find_in_chain(regions, head, parent, key)))
            return found;
        if (!made && !(made = make_path(regions, parent, key, name))) {
            atomic_fetch_or(&regions->troubles, REGIONS_FULL);
            return 0;
        }
        regions->paths[made].next = head;
    } while (!atomic_compare_exchange_strong(bucket, &head, made));
    return made;
}

uint32_t regions_new_record(struct shm_regions *regions, uint32_t thread_id, uint32_t path)
{
    uint32_t number = take(&regions->record_count, 1, SHM_MAX_RECORDS);
    if (!number) {
        atomic_fetch_or(&regions->troubles, REGIONS_FULL);
        return 0;
    }
    regions->records[number].thread_id = thread_id;
    atomic_store(&regions->records[number].path, path);
    return number;
}

struct counter_reading counter_sums_total(const struct counter_sums *sums,
                                          struct counter_reading now)
{
    struct counter_reading total = {interval_total(sums->value, now.value),
                                    interval_total(sums->running_ns, now.running_ns),
                                    interval_total(sums->idle_ns, now.idle_ns)};
    return (struct counter_reading){MAX(total.value, 0), MAX(total.running_ns, 0),
                                    MAX(total.idle_ns, 0)};
}

struct counter_reading counter_rate_basis(struct counter_reading own, struct counter_reading wider)
{
    /* Far longer than the readings themselves take. */
    enum { TELLING_NS = NS_PER_MS };
    return own.running_ns >= MIN(own.idle_ns, TELLING_NS) ? own : wider;
}

/* In integers, which leave the program's floating-point flags alone. */
int64_t counter_estimate(struct counter_reading reading, struct counter_reading basis)
{
    if (reading.idle_ns <= 0 || basis.running_ns <= 0)
        return reading.value;
    return (int64_t)(reading.value + (__int128)reading.idle_ns * basis.value / basis.running_ns);
}

struct shm_global *regions_global(struct shm_regions *regions, const char *name)
{
    size_t length = strnlen(name, LONGEST_GLOBAL_NAME);
    uint64_t key = region_text_hash(name, length);
    for (struct shm_global *global = regions->globals; global < regions->globals + SHM_MAX_GLOBALS;
         global++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&global->key, &found, key) || found == key) {
            memcpy(global->name, name, length);
            return global;
        }
    }
    regions->troubles |= REGIONS_GLOBALS_FULL;
    return NULL;
}
