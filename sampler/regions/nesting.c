/* Matches ends to begins. Regions of different APIs or domains may interleave: one that outlives
 * the region around it moves outwards, and goes on. */
#include "base/table.h"
#include "sampler/core/timeline.h"
#include "sampler/core/withdrawal.h"
#include "sampler/regions/clock.h"
#include "sampler/regions/forwarding.h"
#include "sampler/regions/state.h"
#include "sampler/regions/switches.h"

/* Timing a shorter function would add over a twentieth to it. */
enum { THROTTLE_CALLS = 10000, THROTTLE_NS = 2000 };

static inline struct thread *enter(void)
{
    struct thread *thread = this_thread;
    uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
    if (!thread || !thread->slot || sampler_is_withdrawn() || !region_state_of(thread)) {
        atomic_fetch_or(&process.regions->troubles, REGIONS_WITHOUT_THREAD);
        return NULL;
    }
    if (sp < thread->regions->busy_sp)
        return NULL;
    thread->regions->busy_sp = sp;
    atomic_signal_fence(memory_order_seq_cst);
    return thread;
}

static inline void leave(const struct thread *thread)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread->regions->busy_sp = 0;
}

/* What lies around the region at `depth`. An OpenMP worker is inside its opener's regions. Only the
 * fields that are read are set, since clearing them all takes a tenth of a region's time. */
static inline struct open_region *around(const struct thread *thread, uint32_t depth,
                                         struct open_region *nothing)
{
    if (depth)
        return &thread->regions->open[depth - 1];
    uint32_t path = thread_inherited_region(thread);
    nothing->own = nothing->timed = (struct place){.path = path};
    nothing->text_hash = nothing->echo_apis = 0;
    return nothing;
}

static inline uint64_t mark_key(const struct region_mark *mark, uint64_t text_hash)
{
    uint64_t number = mark->number * 2 * UINT64_C(0xc2b2ae3d27d4eb4f);
    /* After dlclose, an address can be another function's. */
    uint64_t generation = mark->kind == REGION_FUNCTION ? process.map.generation : 0;
    return (text_hash | 1) + number + (generation << 44) + ((uint64_t)mark->kind << 40);
}

static inline uint64_t mark_match(const struct region_mark *mark, uint64_t text_hash)
{
    return mark->kind == REGION_NAMED ? text_hash : mark->number;
}

static inline bool count_call(const struct thread *thread, struct place place)
{
    if (!thread_is_recording(thread))
        return false;
    process.regions->records[place.record].calls++;
    return true;
}

/* Returns whether the region has a place of its own that takes time. */
static inline bool settle(struct open_region *open, const struct open_region *outer,
                          struct place place)
{
    bool is_timed = place.path && !process.regions->paths[place.path].is_throttled;
    open->own = place.path ? place : (struct place){outer->own.path, 0};
    open->timed = is_timed ? place : outer->timed;
    return is_timed;
}

static inline void push(struct thread *thread, const struct region_mark *mark,
                        const struct activation *activation)
{
    struct region_state *state = thread->regions;
    struct open_region nothing;
    const struct open_region *outer = around(thread, state->depth, &nothing);
    uint64_t text_hash = mark->name ? region_text_hash(mark->name, mark->length) : 0;
    bool is_echo =
        text_hash && outer->text_hash == text_hash && !(outer->echo_apis >> mark->api & 1);
    struct place place =
        is_echo ? outer->own
                : place_of_mark(state, outer->own.path, mark_key(mark, text_hash), mark);
    if (state->depth == MOST_OPEN_REGIONS) {
        state->excess++;
        count_call(thread, place);
        return;
    }
    struct open_region *open = &state->open[state->depth++];
    *open = (struct open_region){.match = mark_match(mark, text_hash),
                                 .text_hash = text_hash,
                                 .domain = mark->domain,
                                 .activation = *activation,
                                 .echo_apis = 1U << mark->api | (is_echo ? outer->echo_apis : 0),
                                 .api = mark->api,
                                 .kind = mark->kind,
                                 .is_counted = true,
                                 .is_echo = is_echo};
    bool is_timed = settle(open, outer, place);
    if (is_echo)
        return;
    if (text_hash && text_hash == process.shm->window.region_hash)
        open->opens_window = window_enter();
    open->is_counted = count_call(thread, open->own);
    if (!is_timed)
        return;
    if (process.shm->forward_targets)
        open->forwarded = forward_begin(
            place.path, mark->kind == REGION_FUNCTION ? (const void *)mark->number : NULL);
    open->begin_ns = region_switch_to(thread, open->timed);
}

static inline void consider_throttling(const struct open_region *open, int64_t ns)
{
    struct shm_record *record = &process.regions->records[open->own.record];
    record->total_ns += ns;
    if (record->calls >= THROTTLE_CALLS && record->total_ns < (int64_t)record->calls * THROTTLE_NS)
        process.regions->paths[open->own.path].is_throttled = true;
}

static inline void finish(const struct open_region *open, int64_t end_ns)
{
    /* It began while recording was off, and some of it was recorded after all. */
    if (!open->is_counted && open->begin_ns && end_ns > open->begin_ns)
        process.regions->records[open->own.record].calls++;
    if (open->api == API_COMPILER && open->begin_ns && open->is_counted && open->own.record)
        consider_throttling(open, end_ns - open->begin_ns);
    if (open->opens_window)
        window_leave();
}

static void move_outwards(struct thread *thread, struct open_region open)
{
    struct region_state *state = thread->regions;
    struct open_region nothing;
    const struct open_region *outer = around(thread, state->depth, &nothing);
    const struct shm_path *path = &process.regions->paths[open.own.path];
    const char *text = &process.regions->texts[path->text % SHM_REGION_TEXT_BYTES];
    struct region_name name = {path->kind, path->api, path->number, text,
                               strnlen(text, LONGEST_REGION_NAME)};
    open.is_echo &= outer->text_hash == open.text_hash;
    bool is_timed = settle(&open, outer,
                           open.is_echo      ? outer->own
                           : open.own.record ? place_find(state, outer->own.path, &name)
                                             : (struct place){0});
    open.begin_ns = is_timed && !open.is_echo ? MAX(open.begin_ns, 1) : 0;
    if (open.forwarded)
        open.forwarded = forward_begin(open.own.path, NULL);
    state->open[state->depth++] = open;
}

static inline bool nests_with(const struct open_region *open, const struct region_mark *mark)
{
    return open->api == mark->api && open->domain == mark->domain;
}

/* The regions above `ending` that should have nested in it end with it. */
static void end_out_of_turn(struct thread *thread, uint32_t ending, const struct region_mark *mark)
{
    struct region_state *state = thread->regions;
    uint32_t depth = state->depth;
    for (uint32_t at = depth; at-- > ending;)
        forward_end(state->open[at].forwarded);
    int64_t now = recorded_ns(thread->slot->recording, clock_ns(CLOCK_MONOTONIC));
    state->depth = ending;
    for (uint32_t at = ending; at < depth; at++) {
        const struct open_region *open = &state->open[at];
        if (!nests_with(open, mark)) {
            move_outwards(thread, *open);
            continue;
        }
        /* longjmp and exceptions skip a function's exit. */
        if (at > ending && open->api != API_COMPILER && open->own.record)
            process.regions->paths[open->own.path].misses_end = true;
        finish(open, now);
    }
    struct open_region nothing;
    region_switch_to(thread, around(thread, state->depth, &nothing)->timed);
}

static void note_stray_end(const struct region_mark *mark)
{
    /* A function that was entered before a preloaded sampler started. */
    if (mark->api == API_COMPILER)
        return;
    struct region_name name = {mark->kind, mark->api, mark->number, mark->name, mark->length};
    uint32_t path = regions_path(process.regions, 0, &name);
    process.regions->paths[path].misses_begin = path;
}

static inline bool pop(struct thread *thread, const struct region_mark *mark)
{
    struct region_state *state = thread->regions;
    if (state->excess) {
        state->excess--;
        return true;
    }
    bool takes_any = mark->kind == REGION_NAMED && !mark->name;
    uint64_t match = mark_match(mark, mark->name ? region_text_hash(mark->name, mark->length) : 0);
    uint32_t found = state->depth;
    for (; found; found--) {
        const struct open_region *open = &state->open[found - 1];
        if (nests_with(open, mark) &&
            (takes_any || (open->kind == mark->kind && open->match == match)))
            break;
    }
    if (!found) {
        note_stray_end(mark);
    } else if (found < state->depth) {
        end_out_of_turn(thread, found - 1, mark);
    } else {
        const struct open_region *open = &state->open[--state->depth];
        struct open_region nothing;
        if (open->begin_ns)
            finish(open, region_switch_to(thread, around(thread, state->depth, &nothing)->timed));
        else if (open->opens_window)
            window_leave();
        if (open->forwarded)
            forward_end(open->forwarded);
    }
    return found;
}

void region_begin(const struct region_mark *mark)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    push(thread, mark, &(struct activation){0});
    leave(thread);
}

static inline bool is_replaced(const struct activation *open, const struct activation *new)
{
    if (open->frame_top != new->frame_top)
        return open->frame_top && open->frame_top < new->frame_top;
    return open->return_address != new->return_address || open->hook_call == new->hook_call;
}

static inline void end_replaced_functions(struct thread *thread, const struct activation *new)
{
    /* Frames on another stack, such as a signal handler's, say nothing of the thread's own. */
    if (!new->frame_top || new->frame_top > thread->stack_top)
        return;
    struct region_state *state = thread->regions;
    uint32_t outermost = state->depth;
    for (uint32_t at = state->depth; at--;) {
        const struct open_region *open = &state->open[at];
        if (open->api != API_COMPILER)
            continue;
        if (is_replaced(&open->activation, new))
            outermost = at;
        else if (open->activation.frame_top != new->frame_top)
            break;
    }
    if (outermost == state->depth)
        return;
    state->excess = 0;
    end_out_of_turn(thread, outermost, &(struct region_mark){.api = API_COMPILER});
}

void region_begin_function(const void *function, const struct activation *activation)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    end_replaced_functions(thread, activation);
    push(thread,
         &(struct region_mark){
             .api = API_COMPILER, .kind = REGION_FUNCTION, .number = (uintptr_t)function},
         activation);
    leave(thread);
}

void regions_leave_frames_below(uintptr_t sp)
{
    struct thread *thread = this_thread;
    if (!thread || !thread->regions)
        return;
    /* A signal handler may jump out of our own work, which then never goes on. */
    if (sp > thread->regions->busy_sp && sp <= thread->stack_top)
        thread->regions->busy_sp = 0;
    if (!enter())
        return;
    end_replaced_functions(thread, &(struct activation){.frame_top = sp});
    leave(thread);
}

bool region_end(const struct region_mark *mark)
{
    struct thread *thread = enter();
    if (!thread)
        return true;
    bool was_open = pop(thread, mark);
    leave(thread);
    return was_open;
}

static void add_whole(struct place place, int64_t ns)
{
    if (!place.record)
        return;
    struct shm_record *record = &process.regions->records[place.record];
    record->calls++;
    atomic_store_explicit(&record->self_ns,
                          atomic_load_explicit(&record->self_ns, memory_order_relaxed) + 2 * ns,
                          memory_order_relaxed);
}

void region_span(const struct region_mark *mark, int64_t begin_ns)
{
    struct thread *thread = enter();
    if (!thread)
        return;
    struct region_mark span = *mark;
    span.kind = REGION_SPAN;
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    if (thread_is_recording(thread)) {
        struct place place = place_of_mark(
            thread->regions, 0, mark_key(&span, region_text_hash(span.name, span.length)), &span);
        begin_ns = MAX(begin_ns, thread->slot->switched_ns);
        add_whole(place, now - begin_ns);
        const struct shm_event events[] = {{now - begin_ns, 0, TRACE_LENGTH},
                                           {now, place.path, TRACE_SPAN}};
        if (timeline_wants_details())
            timeline_add(thread, events, COUNT_OF(events));
    }
    leave(thread);
}

void region_count_call(struct thread *thread, uint32_t call, int64_t ns)
{
    /* The main thread's calls outside all regions are rows of the regions' table too. */
    if (!thread->regions && thread->slot->tid != thread->slot->pid)
        return;
    thread = enter();
    if (!thread)
        return;
    struct region_state *state = thread->regions;
    struct region_mark mark = {.kind = REGION_CALL, .number = call};
    const struct place *outer = state->depth ? &state->open[state->depth - 1].timed : NULL;
    if ((outer && outer->record) || thread->slot->tid == thread->slot->pid)
        add_whole(place_of_mark(state, outer && outer->record ? outer->path : 0, mark_key(&mark, 0),
                                &mark),
                  ns);
    leave(thread);
}
