/* Runs in the signal handler: calls only memset. */
#include "shm/generated_code.h"

#include "base/table.h"

/* A row lies within one granule of addresses, and is in that granule's bucket. */
enum { GRANULE_BYTES = 1024, LONGEST_CHAIN = 4096 };

/* A process without a sampler was running before it got its slot. */
static int64_t image_start_ns(const struct shm *shm, const struct shm_thread *thread)
{
    for (uint32_t i = 0; i < MIN(shm->slots_used, SHM_MAX_THREADS); i++)
        if (shm->threads[i].id == thread->image && !(shm->threads[i].flags & SLOT_OUTSIDE))
            return shm->threads[i].start_ns;
    return 0;
}

uint32_t code_space_claim(struct shm *shm, const struct shm_thread *thread)
{
    struct shm_generated *generated = &shm->generated;
    uint32_t count = atomic_load(&generated->space_count);
    for (uint32_t i = MIN(count, SHM_MAX_CODE_SPACES); i--;)
        if (atomic_load(&generated->spaces[i].image) == thread->image)
            return FIRST_SPACE_MODULE + i;
    uint32_t index =
        count < SHM_MAX_CODE_SPACES ? atomic_fetch_add(&generated->space_count, 1) : count;
    if (index >= SHM_MAX_CODE_SPACES) {
        shm->notices[NOTICE_CODE_SPACES] = true;
        return SPACELESS_MODULE;
    }
    generated->spaces[index].pid = thread->pid;
    generated->spaces[index].start_ns = image_start_ns(shm, thread);
    atomic_store(&generated->spaces[index].image, thread->image);
    return FIRST_SPACE_MODULE + index;
}

static size_t bucket_of(uint32_t module, uint64_t address)
{
    return (address / GRANULE_BYTES + module * UINT64_C(1237)) % SHM_CODE_ROW_BUCKETS;
}

uint64_t code_rows_find(const struct shm *shm, uint32_t module, uint64_t address)
{
    const struct shm_generated *generated = &shm->generated;
    uint32_t at = atomic_load(&generated->buckets[bucket_of(module, address)]);
    for (int left = LONGEST_CHAIN; at - 1 < SHM_MAX_CODE_ROWS && left; left--) {
        const struct shm_code_row *row = &generated->rows[at - 1];
        if (row->module == module && address - row->start < row->length)
            return row->rule;
        at = row->next;
    }
    return 0;
}

bool code_rows_add(struct shm *shm, uint32_t *count, uint32_t module, uint64_t start, uint64_t end,
                   uint64_t rule)
{
    for (uint64_t length; start < end; start += length) {
        if (*count == SHM_MAX_CODE_ROWS)
            return false;
        length = MIN(end - start, GRANULE_BYTES - start % GRANULE_BYTES);
        _Atomic uint32_t *bucket = &shm->generated.buckets[bucket_of(module, start)];
        shm->generated.rows[*count] =
            (struct shm_code_row){start, rule, atomic_load(bucket), length, module};
        atomic_store(bucket, ++*count);
    }
    return true;
}

/* They leave their chains too, which code that keeps taking one place would make ever longer. */
void code_rows_remove(struct shm *shm, uint32_t first, uint32_t end)
{
    struct shm_generated *generated = &shm->generated;
    for (uint32_t index = first; index < end; index++) {
        const struct shm_code_row *row = &generated->rows[index];
        _Atomic uint32_t *link = &generated->buckets[bucket_of(row->module, row->start)];
        for (int left = LONGEST_CHAIN; *link - 1 < SHM_MAX_CODE_ROWS && left; left--) {
            if (*link - 1 == index)
                *link = row->next;
            else
                link = &generated->rows[*link - 1].next;
        }
    }
}

void code_rows_clear(struct shm *shm)
{
    memset(shm->generated.buckets, 0, sizeof shm->generated.buckets);
}
