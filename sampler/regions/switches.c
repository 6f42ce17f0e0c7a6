#include "sampler/regions/switches.h"

#include "base/table.h"
#include "sampler/regions/clock.h"
#include "sampler/regions/state.h"

/* Where a new thread starts from. After exec it is the rank's again. */
static recording_word process_word;
static bool has_own_word;

void recording_start_thread(struct shm_thread *slot)
{
    const recording_word *master = has_own_word ? &process_word : &process.shm->recording;
    /* Whoever switches writes the master first and the slots after, so this misses nothing. */
    int64_t word;
    do
        atomic_store(&slot->recording, word = atomic_load(master));
    while (word != atomic_load(master));
}

/* So that the timeline and the counters stop and go on at this instant. */
static void mark_switch(struct thread *thread)
{
    const struct region_state *state = thread->regions;
    if (state && state->depth && !state->busy_sp)
        region_switch_to(thread, state->open[state->depth - 1].timed);
}

static void switch_process(bool on)
{
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    if (!has_own_word)
        process_word = process.shm->recording;
    has_own_word = true;
    recording_switch(&process_word, on, now);
    registry_switch_recording(process.shm, process.pid, on, now);
}

bool recording_request(enum recording_request request, bool whole_process)
{
    struct thread *thread = this_thread;
    if (!thread || !thread->slot)
        return true;
    bool was_on = thread_is_recording(thread), on = request == RECORDING_ON;
    /* What the user asked for on the command line goes before what the program asks for. */
    if (request == RECORDING_ASK || process.shm->window.is_set)
        return was_on;
    if (whole_process || thread->slot->tid == thread->slot->pid)
        switch_process(on);
    else
        slot_switch_recording(thread->slot, on, clock_ns(CLOCK_MONOTONIC));
    if (on != was_on)
        mark_switch(thread);
    return was_on;
}

static _Atomic uint32_t threads_in_window;

bool window_enter(void)
{
    const struct shm_window *window = &process.shm->window;
    uint64_t entry = atomic_fetch_add(&process.regions->window_entries, 1) + 1;
    if (entry < window->first_entry || entry > window->last_entry)
        return false;
    atomic_fetch_add(&threads_in_window, 1);
    switch_process(true);
    return true;
}

void window_leave(void)
{
    if (atomic_fetch_sub(&threads_in_window, 1) != 1)
        return;
    switch_process(false);
    if (atomic_load(&threads_in_window))
        switch_process(true);
    const struct region_state *state = this_thread->regions;
    if (state->depth)
        region_switch_to(this_thread, state->open[state->depth - 1].timed);
}
