/* Runs in the signal handler: makes only system calls. */
#include "sampler/core/timeline.h"

#include "base/table.h"
#include "sampler/core/triggers.h"

static struct shm_chunk *claim_chunk(const struct shm_thread *slot)
{
    struct shm_trace *trace = process.trace;
    for (uint32_t index = atomic_load(&trace->cursor); index < TRACE_CHUNKS; index++) {
        uint64_t free = CHUNK_FREE;
        if (atomic_load(&trace->states[index]) != CHUNK_FREE ||
            !atomic_compare_exchange_strong(&trace->states[index], &free, CHUNK_CLAIMED))
            continue;
        atomic_store(&trace->cursor, index + 1);
        uint32_t used = atomic_load(&trace->chunks_used);
        while (used <= index &&
               !atomic_compare_exchange_weak(&trace->chunks_used, &used, index + 1))
            continue;
        struct shm_chunk *chunk = &trace->chunks[index];
        chunk->thread_id = slot->id;
        chunk->slot = slot - process.shm->threads;
        chunk->pid = slot->pid;
        chunk->tid = slot->tid;
        chunk->used = 0;
        chunk->is_closed = false;
        uint64_t sequence = atomic_fetch_add(&trace->sequence, 1);
        atomic_store(&trace->states[index], FIRST_CHUNK_SEQUENCE + sequence);
        if ((sequence + 1) % CHUNKS_PER_WAKE == 0)
            process_wake_launcher();
        return chunk;
    }
    return NULL;
}

static void append(struct thread *thread, const struct shm_event *events, unsigned count,
                   bool may_wait)
{
    struct shm_chunk *chunk = thread->timeline.chunk;
    uint32_t used = chunk ? atomic_load_explicit(&chunk->used, memory_order_relaxed) : 0;
    if (!chunk || used > CHUNK_EVENTS - count) {
        if (chunk)
            atomic_store(&chunk->is_closed, true);
        while (!(chunk = claim_chunk(thread->slot)) && may_wait &&
               !atomic_load(&process.shm->launcher_is_slow)) {
            atomic_store(&process.trace->is_full, true);
            await_launcher(&process.trace->is_full, true, 1);
        }
        thread->timeline.chunk = chunk;
        used = 0;
    }
    if (!chunk) {
        atomic_fetch_add(&process.trace->dropped_events, 1);
        return;
    }
    for (unsigned i = 0; i < count; i++)
        chunk->events[used + i] = events[i];
    atomic_store_explicit(&chunk->used, used + count, memory_order_release);
}

static void write_alone(struct thread *thread, const struct shm_event *events, unsigned count,
                        bool may_wait)
{
    struct timeline_writer *writer = &thread->timeline;
    writer->is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    append(thread, events, count, may_wait);
    if (writer->held_ns) {
        struct shm_event sample = {writer->held_ns, writer->held_node, TRACE_SAMPLE};
        writer->held_ns = 0;
        append(thread, &sample, 1, false);
    }
    atomic_signal_fence(memory_order_seq_cst);
    writer->is_busy = false;
}

void timeline_add(struct thread *thread, const struct shm_event *events, unsigned count)
{
    /* Only a handler of the program's can find it busy. */
    if (thread->timeline.is_busy)
        atomic_fetch_add(&process.trace->dropped_events, 1);
    else
        write_alone(thread, events, count, true);
}

void timeline_add_sample(struct thread *thread, int64_t time_ns, uint32_t node)
{
    if (!process.trace || !process.trace->keeps_samples || !node)
        return;
    if (thread->timeline.is_busy) {
        thread->timeline.held_node = node;
        thread->timeline.held_ns = time_ns;
    } else {
        write_alone(thread, &(struct shm_event){time_ns, node, TRACE_SAMPLE}, 1, false);
    }
}
