/* Runs in the signal handler: calls only memmove. */
#include "shm/tree.h"

#include <string.h>

/* Far above any honest chain; it ends a loop in memory that the program has overwritten. */
enum { LONGEST_CHAIN = 4096 };

static uint32_t find_in_chain(const struct shm *shm, uint32_t at, uint32_t parent, uint64_t key)
{
    for (int left = LONGEST_CHAIN; at && at < shm->entry_capacity && left; left--) {
        const struct shm_entry *entry = &shm->entries[at];
        if (entry->key == key && entry->parent == parent)
            return at;
        at = entry->next;
    }
    return 0;
}

static uint32_t allocate(struct shm *shm, uint32_t limit)
{
    if (atomic_load_explicit(&shm->entry_count, memory_order_relaxed) + 1 >= limit)
        return 0;
    uint32_t index = atomic_fetch_add(&shm->entry_count, 1) + 1;
    return index < shm->entry_capacity ? index : 0;
}

/* Makes the entry only while fewer than `limit` exist. */
static uint32_t find_or_make(struct shm *shm, uint32_t parent, uint64_t key, uint32_t limit)
{
    uint64_t hash = (key + parent * UINT64_C(0xc2b2ae3d27d4eb4f)) * UINT64_C(0x9e3779b97f4a7c15);
    _Atomic uint32_t *bucket = &shm->buckets[(hash >> 40) % SHM_BUCKETS];
    uint32_t head = atomic_load(bucket), made = 0;
    do {
        uint32_t found = find_in_chain(shm, head, parent, key);
        if (found)
            return found;
        if (!made && !(made = allocate(shm, limit)))
            return 0;
        shm->entries[made].key = key;
        shm->entries[made].parent = parent;
        shm->entries[made].next = head;
    } while (!atomic_compare_exchange_strong(bucket, &head, made));
    return made;
}

uint32_t tree_child(struct shm *shm, uint32_t parent, uint64_t key)
{
    return find_or_make(shm, parent, key, shm->entry_capacity);
}

void stack_add_path(const struct shm *shm, struct stack *stack, uint32_t node)
{
    for (; node && node < shm->entry_capacity && stack->depth < MAX_STACK_DEPTH - 1;
         node = shm->entries[node].parent)
        stack->frames[stack->depth++] = shm->entries[node].key;
    if (node)
        stack->frames[stack->depth++] = frame_key(0, MARKER_CUT);
}

void stack_mark_sync(const struct shm *shm, struct stack *stack, uint64_t syncing_for)
{
    for (unsigned wrapper = 0; syncing_for && wrapper < stack->depth; wrapper++) {
        if (!frame_is_samplers(shm, stack->frames[wrapper]))
            continue;
        unsigned kept = stack->depth - wrapper;
        if (kept + 2 > MAX_STACK_DEPTH)
            return;
        memmove(&stack->frames[2], &stack->frames[wrapper], kept * sizeof stack->frames[0]);
        stack->frames[0] = frame_key(0, MARKER_MPI_SYNC);
        stack->frames[1] = syncing_for;
        stack->depth = kept + 2;
        return;
    }
}

uint32_t tree_node_within(struct shm *shm, const struct stack *stack, struct tree_path *path,
                          bool may_grow, unsigned *made)
{
    uint32_t newest = atomic_load_explicit(&shm->entry_count, memory_order_relaxed);
    const uint64_t *outermost = &stack->frames[stack->depth - 1];
    unsigned level = 0;
    for (unsigned both = stack->depth < path->depth ? stack->depth : path->depth;
         level < both && path->steps[level].key == *(outermost - level);)
        level++;
    uint32_t node = level ? path->steps[level - 1].node : 0;
    for (; level < stack->depth; level++) {
        node = find_or_make(shm, node, *(outermost - level), may_grow ? shm->entry_capacity : 0);
        if (!node)
            break;
        *made += node > newest;
        path->steps[level].key = *(outermost - level);
        path->steps[level].node = node;
    }
    path->depth = level;
    return node;
}

uint32_t tree_node_of(struct shm *shm, const struct stack *stack, struct tree_path *path)
{
    return tree_node_within(shm, stack, path, true, &(unsigned){0});
}

/* Cells multiply by the number of threads. So only a process's first thread may use the second
 * half of the table for cells of its own; the others then share one set. */
static uint32_t own_cell(struct shm *shm, const struct shm_thread *thread, uint32_t node,
                         uint32_t region, enum metric metric)
{
    bool leader = thread->tid == thread->pid;
    if (!leader && thread->id > MAX_UNPOOLED_THREAD_ID)
        return 0;
    return find_or_make(shm, node, cell_key(thread->id, metric, region),
                        leader ? shm->entry_capacity : shm->entry_capacity / 2);
}

void tree_count(struct shm *shm, struct shm_thread *thread, uint32_t node, uint32_t region,
                enum metric metric, uint64_t weight, unsigned samples)
{
    if (!recording_is_on(thread->recording)) {
        node = tree_child(shm, 0, frame_key(0, MARKER_PAUSED));
        region = 0;
    }
    uint32_t cell = node ? own_cell(shm, thread, node, region, metric) : 0;
    if (!cell && node && thread->tid != thread->pid &&
        (cell = tree_child(shm, node, cell_key(THREAD_ID_POOL, metric, region))))
        thread->tally.pooled[metric] += weight;
    if (!cell) {
        thread->tally.overflowed[metric] += weight;
        thread->tally.lost_samples += samples;
        return;
    }
    atomic_fetch_add_explicit(&shm->entries[cell].samples, samples, memory_order_relaxed);
    atomic_fetch_add_explicit(&shm->entries[cell].weight, weight, memory_order_release);
}
