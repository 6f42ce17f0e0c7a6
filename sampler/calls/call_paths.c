#include "sampler/calls/call_paths.h"

#include "base/table.h"
#include "sampler/calls/call_walk.h"
#include "sampler/calls/install.h"
#include "sampler/core/own_memory.h"
#include "sampler/core/own_stack.h"
#include "sampler/python/call_stacks.h"
#include "sampler/signals/signal_view.h"
#include "shm/calls.h"

enum {
    SETS = 256,
    WAYS = 4,
    REMEMBERED_WORDS = 16384,
    WORDS_OF_DEEPEST_WALK = 2 * MAX_STACK_DEPTH + MOST_WORDS_IN_FRAME,
};

struct known_path {
    uintptr_t pc; /* 0 while the entry is free */
    uintptr_t sp;
    uintptr_t fp; /* 0 if the walk did not depend on it */
    const struct region_part *part;
    uint32_t origin_node;
    uint16_t first_word;
    uint16_t word_count;
    uintptr_t cut_at; /* the stack pointer at which the stack could not be walked further, or 0 */
    uint64_t site;
    uint32_t node;
    uint8_t inside;
    bool lacks_node; /* none was wanted so far */
    bool may_run_python;
};

/* Mapped for a thread's first wrapped call. When its words run out, it starts afresh. */
struct path_cache {
    /* Set while a wrapper uses the cache, so that one in a signal handler keeps out. */
    volatile bool is_busy;
    uint32_t generation; /* of the code map */
    unsigned words_used;
    unsigned next_way;
    _Alignas(64) struct known_path sets[SETS][WAYS];
    struct stack_word words[REMEMBERED_WORDS];
    struct stack stack;
    struct tree_path tree_path;
    struct python_calls python_calls;
};

struct path_request {
    const struct frame *caller;
    unsigned unwanted;
    struct path_cache *cache; /* NULL if it cannot be used */
    struct known_path result;
};

static void clear(struct path_cache *cache)
{
    if (cache->words_used)
        memset(cache->sets, 0, sizeof cache->sets);
    cache->words_used = 0;
    cache->generation = process.map.generation;
}

void call_paths_forget(struct thread *thread)
{
    memset(thread->open_calls, 0, sizeof thread->open_calls);
    if (!thread->paths)
        return;
    clear(thread->paths);
    thread->paths->is_busy = false;
}

static inline struct known_path *set_of(struct path_cache *cache, const struct frame *caller,
                                        uint32_t origin_node)
{
    uint64_t hash = (caller->pc + (caller->sp << 16) + origin_node) * UINT64_C(0x9e3779b97f4a7c15);
    return cache->sets[hash >> 32 & (SETS - 1)];
}

/* Goes outwards and stops at the first difference, so it reads only what a walk would read. */
static inline bool words_are_unchanged(const struct stack_word *word, unsigned count)
{
    const struct stack_word *end = word + count;
    for (; end - word >= 4; word += 4)
        if (*word[0].address != word[0].value || *word[1].address != word[1].value ||
            *word[2].address != word[2].value || *word[3].address != word[3].value)
            return false;
    for (; word < end; word++)
        if (*word->address != word->value)
            return false;
    return true;
}

static inline struct known_path *find_known(struct path_cache *cache, const struct frame *caller,
                                            const struct region_part *part)
{
    uint32_t origin_node = part_origin_node(part);
    struct known_path *set = set_of(cache, caller, origin_node);
    for (struct known_path *known = set; known < set + WAYS; known++)
        if (known->pc == caller->pc && known->sp == caller->sp && known->part == part &&
            known->origin_node == origin_node && (!known->fp || known->fp == caller->fp) &&
            words_are_unchanged(&cache->words[known->first_word], known->word_count))
            return known;
    return NULL;
}

static inline bool wants_node(const struct thread *thread, unsigned inside, unsigned unwanted)
{
    return !(inside & unwanted) && thread_is_recording(thread);
}

static bool is_runtime_module(uint32_t module)
{
    for (uint32_t i = 0; i < process.map.count; i++)
        if (process.map.ranges[i].module == module)
            return process.map.ranges[i].is_runtime;
    return true;
}

static uint64_t site_in(const struct stack *stack)
{
    for (unsigned depth = 0; depth < stack->depth; depth++)
        if (!is_runtime_module(frame_module(stack->frames[depth])))
            return stack->frames[depth];
    return stack->frames[0];
}

static struct known_path describe(const struct thread *thread, const struct path_request *request,
                                  const struct call_walk *walk, const struct stack *stack,
                                  struct tree_path *tree_path)
{
    const struct region_part *part = thread->region_part;
    /* A coroutine's stack ends in libc's __start_context. */
    bool is_cut = walk->end == CALL_WALK_STUCK && !function_is_libcs((const void *)walk->last.pc);
    bool is_wanted = wants_node(thread, walk->inside, request->unwanted);
    bool lacks_origin = walk->end == CALL_WALK_WHOLE && part && !part_origin_node(part);
    return (struct known_path){
        .pc = request->caller->pc,
        .sp = request->caller->sp,
        .fp = walk->uses_first_fp ? request->caller->fp : 0,
        .part = part,
        .origin_node = part_origin_node(part),
        .cut_at = is_cut ? walk->last.sp : 0,
        .site = walk->site ? walk->site : site_in(stack),
        .node = is_wanted && !lacks_origin
                    ? calls_node_of(process.shm, process.calls, stack, tree_path)
                    : 0,
        .inside = walk->inside,
        .lacks_node = !is_wanted,
        .may_run_python =
            process.python.runtime && (walk->has_interpreter || walk->end != CALL_WALK_WHOLE),
    };
}

static struct call_walk walk_into(struct path_cache *cache)
{
    if (cache->words_used + WORDS_OF_DEEPEST_WALK > REMEMBERED_WORDS)
        clear(cache);
    return (struct call_walk){.stack = &cache->stack,
                              .words = &cache->words[cache->words_used],
                              .word_capacity = WORDS_OF_DEEPEST_WALK};
}

static void remember(struct path_cache *cache, struct path_request *request, unsigned word_count)
{
    struct known_path *path = &request->result;
    struct known_path *set = set_of(cache, request->caller, path->origin_node);
    unsigned way = 0;
    while (way < WAYS && set[way].pc)
        way++;
    path->first_word = cache->words_used;
    path->word_count = word_count;
    cache->words_used += MAX(word_count, 1);
    set[way < WAYS ? way : cache->next_way++ % WAYS] = *path;
}

static bool walk_with_cached_rules(struct thread *thread, struct path_request *request)
{
    struct path_cache *cache = request->cache;
    struct call_walk walk = walk_into(cache);
    call_walk_run(thread, request->caller, &walk);
    if (walk.end != CALL_WALK_WHOLE)
        return false;
    request->result = describe(thread, request, &walk, &cache->stack, &cache->tree_path);
    remember(cache, request, walk.word_count);
    return true;
}

/* The sampler's own walk gets through any frame, and teaches the rule cache on its way. */
static void walk_on_own_stack(void *thread_pointer, void *request_pointer)
{
    struct thread *thread = thread_pointer;
    struct path_request *request = request_pointer;
    struct registers registers = registers_of_frame(request->caller);
    own_stack_walk_native(thread, &registers);

    struct stack frames;
    struct stack_word words[WORDS_OF_DEEPEST_WALK];
    struct call_walk walk = request->cache ? walk_into(request->cache)
                                           : (struct call_walk){.stack = &frames,
                                                                .words = words,
                                                                .word_capacity = COUNT_OF(words)};
    walk.may_ask_kernel = true;
    call_walk_run(thread, request->caller, &walk);
    request->result = describe(thread, request, &walk, &thread->stack, &thread->path);

    /* Outside any handler, a cache that is still busy was left by a jump from one. */
    if (!request->cache && thread->paths && walk.end == CALL_WALK_WHOLE)
        call_paths_forget(thread);
    /* Neither walk got further, but for a marker or two that say so. */
    bool is_dead_end = walk.end == CALL_WALK_STUCK && thread->stack.depth <= walk.stack->depth + 2;
    if (!request->cache || !(walk.end == CALL_WALK_WHOLE || is_dead_end))
        return;
    /* Beyond the end of a coroutine's stack lies memory that may be unmapped later. */
    bool is_own_stack =
        request->caller->sp - thread->stack_low < thread->stack_top - thread->stack_low;
    bool last_word_is_stray = is_dead_end && walk.word_count && !is_own_stack &&
                              !code_map_find(&process.map, walk.last.pc);
    remember(request->cache, request, walk.word_count - last_word_is_stray);
}

static __attribute__((noinline)) struct known_path find_by_walking(struct thread *thread,
                                                                   struct path_cache *cache,
                                                                   const struct frame *caller,
                                                                   unsigned unwanted)
{
    struct path_request request = {caller, unwanted, cache, {0}};
    if (!cache || !walk_with_cached_rules(thread, &request)) {
        uint64_t mask = mask_change(SIG_SETMASK, UINT64_MAX);
        thread_call_on_own_stack(thread, walk_on_own_stack, thread, &request);
        mask_change(SIG_SETMASK, mask);
    }
    return request.result;
}

/* Where a stack is cut, the calls beyond the cut can only be told from the wrappers' own notes. */
static inline struct call_path path_of_known(const struct thread *thread,
                                             const struct known_path *known)
{
    struct call_path path = {known->site, known->node, known->inside};
    for (int family = 0; known->cut_at && family < FAMILY_COUNT; family++)
        if (thread->open_calls[family] > known->cut_at)
            path.inside |= 1U << family;
    return path;
}

struct call_path call_path_of(struct thread *thread, const struct frame *caller, unsigned unwanted)
{
    if (!thread->paths)
        thread->paths = own_memory_keep(0, sizeof *thread->paths);
    struct path_cache *cache = thread->paths;
    struct known_path found;
    if (!cache || cache->is_busy) {
        found = find_by_walking(thread, NULL, caller, unwanted);
        if (found.may_run_python && found.node)
            found.node = python_node_of_call(thread, NULL, caller, found.node);
        return path_of_known(thread, &found);
    }
    cache->is_busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (cache->generation != atomic_load_explicit(&process.map.generation, memory_order_relaxed))
        clear(cache);
    struct known_path *known = find_known(cache, caller, thread->region_part);
    if (!known || (known->lacks_node && wants_node(thread, known->inside, unwanted))) {
        if (known)
            known->pc = 0;
        found = find_by_walking(thread, cache, caller, unwanted);
        known = &found;
    }
    struct call_path path = path_of_known(thread, known);
    if (known->may_run_python && path.node)
        path.node = python_node_of_call(thread, &cache->python_calls, caller, path.node);
    atomic_signal_fence(memory_order_seq_cst);
    cache->is_busy = false;
    return path;
}
