/* Runs in the signal handler: reads through `struct python_reader`. */
#include "unwind/python/frames.h"

#include <pthread.h>

#include "unwind/python/objects.h"

enum { MOST_INTERPRETERS = 1024, MOST_THREAD_STATES = 1 << 16 };

/* From 3.12, the evaluator keeps a shim frame on its native stack, below each group. */
enum { OWNED_BY_GENERATOR = 1, FIRST_OWNER_OF_SHIMS = 3 };

enum { INSTRUCTION_BYTES = 2, POINTER_TAGS = 3 };

static bool has_cframes(const struct python_layout *layout)
{
    return layout->cframe_previous;
}

static bool is_shim(struct python_reader *reader, uintptr_t frame)
{
    return reader->layout->minor >= 12 &&
           python_byte(reader, frame + reader->layout->frame_owner) >= FIRST_OWNER_OF_SHIMS;
}

/* Starts at this thread state's innermost frame, if it is the thread's and has one. A thread that
 * is just starting can carry its parent's id. */
static bool enter_thread_state(struct python_chain *chain, uintptr_t state)
{
    struct python_reader *reader = chain->reader;
    const struct python_layout *layout = reader->layout;
    if (python_pointer(reader, state + layout->thread_id) != chain->thread_id)
        return false;
    uintptr_t top = python_pointer(reader, state + layout->thread_frame);
    uintptr_t frame =
        has_cframes(layout) ? python_pointer(reader, top + layout->cframe_frame) : top;
    if (!frame ||
        (is_shim(reader, frame) && !python_pointer(reader, frame + layout->frame_previous)))
        return false;
    chain->cframe = top;
    chain->frame = frame;
    return true;
}

/* A thread has a state in each interpreter that it has entered. The newest comes first. */
static void enter_next_interpreter(struct python_chain *chain)
{
    struct python_reader *reader = chain->reader;
    const struct python_layout *layout = reader->layout;
    for (int left = MOST_THREAD_STATES; chain->next_interpreter && !reader->has_failed;) {
        uintptr_t interpreter = chain->next_interpreter;
        chain->next_interpreter = python_pointer(reader, interpreter + layout->interpreter_next);
        for (uintptr_t state = python_pointer(reader, interpreter + layout->interpreter_threads);
             !(reader->has_failed |= !left--) && state;
             state = python_pointer(reader, state + layout->thread_next))
            if (enter_thread_state(chain, state)) {
                *chain->last_state = state;
                return;
            }
    }
}

static uintptr_t first_interpreter(struct python_reader *reader)
{
    return python_pointer(reader,
                          reader->interpreter->runtime + reader->layout->runtime_interpreters);
}

/* A state that has been freed still looks like one, and a new thread can have the old one's id. */
static bool is_listed(struct python_reader *reader, uintptr_t interpreter, uintptr_t state)
{
    const struct python_layout *layout = reader->layout;
    uintptr_t before = python_pointer(reader, state + layout->thread_previous);
    return python_pointer(reader, before ? before + layout->thread_next
                                         : interpreter + layout->interpreter_threads) == state;
}

struct python_chain python_chain_of(struct python_reader *reader, uintptr_t thread_id,
                                    uintptr_t *last_state)
{
    uintptr_t first = first_interpreter(reader);
    struct python_chain chain = {reader, thread_id, last_state, .next_interpreter = first};
    if (first && *last_state && !python_pointer(reader, first + reader->layout->interpreter_next) &&
        is_listed(reader, first, *last_state) && enter_thread_state(&chain, *last_state))
        chain.next_interpreter = 0;
    reader->has_failed = false;
    return chain;
}

static struct python_step torn(struct python_chain *chain)
{
    *chain->last_state = 0;
    return (struct python_step){.kind = STEP_TORN};
}

/* The frame that the caller of the innermost cframe's evaluator is in. */
static uintptr_t frame_below_group(struct python_chain *chain)
{
    const struct python_layout *layout = chain->reader->layout;
    uintptr_t outer = python_pointer(chain->reader, chain->cframe + layout->cframe_previous);
    return python_pointer(chain->reader, outer + layout->cframe_frame);
}

static struct python_step end_group(struct python_chain *chain, uintptr_t shim)
{
    struct python_reader *reader = chain->reader;
    struct python_step step = {STEP_END_OF_GROUP, .anchor = shim};
    chain->position = BETWEEN_GROUPS;
    if (has_cframes(reader->layout)) {
        reader->has_failed |= frame_below_group(chain) != chain->frame;
        step.anchor = chain->cframe;
        chain->cframe = python_pointer(reader, chain->cframe + reader->layout->cframe_previous);
    }
    return reader->has_failed ? torn(chain) : step;
}

static uintptr_t bytecode_of(struct python_reader *reader, uintptr_t frame, uintptr_t code)
{
    const struct python_layout *layout = reader->layout;
    uint32_t copy =
        layout->frame_bytecode_copy ? python_int(reader, frame + layout->frame_bytecode_copy) : 0;
    if (!copy)
        return code + layout->code_bytecode;
    /* A count, and then the pointers. */
    uintptr_t copies = python_pointer(reader, code + layout->code_bytecode_copies);
    return python_pointer(reader, copies + (1 + (uintptr_t)copy) * sizeof(uintptr_t));
}

/* Fills in the step's offset. False if the frame has not begun to run. */
static bool read_instruction(struct python_reader *reader, uintptr_t frame,
                             struct python_step *step)
{
    const struct python_layout *layout = reader->layout;
    if (layout->minor <= 10) {
        int32_t index = python_int(reader, frame + layout->frame_instruction);
        step->offset =
            index < 0 ? 0 : (uint32_t)index * (layout->minor == 9 ? 1 : INSTRUCTION_BYTES);
        return true;
    }
    uintptr_t instruction = python_pointer(reader, frame + layout->frame_instruction);
    int64_t index =
        (int64_t)(instruction - bytecode_of(reader, frame, step->code)) / INSTRUCTION_BYTES;
    reader->has_failed |=
        index < -1 || index > (int64_t)python_pointer(reader, step->code + layout->object_size);
    step->offset = index < 0 ? 0 : (uint32_t)index * INSTRUCTION_BYTES;
    return index >= python_int(reader, step->code + layout->code_first_traceable) ||
           python_byte(reader, frame + layout->frame_owner) == OWNED_BY_GENERATOR;
}

/* Spares reading the code, whose pages would each have to be probed. */
static bool recall(struct python_reader *reader, struct python_step *step)
{
    struct python_memo *memo = reader->memo;
    if (!memo->are_deaths_counted)
        return false;
    size_t size = reader->layout->minor <= 10 ? sizeof(int32_t) : sizeof(uintptr_t);
    uint64_t position = python_read(reader, step->frame + reader->layout->frame_instruction, size);
    uint64_t hash = python_hash_with(python_hash_with(0, memo->code_deaths), step->code);
    hash = step->living_hash = python_hash_with(hash, position);
    step->known_address = memo_address(&memo->living_frames[hash % LIVING_PYTHON_FRAMES], hash);
    return step->known_address && !reader->has_failed;
}

static bool is_last_of_group(struct python_chain *chain, uintptr_t frame)
{
    struct python_reader *reader = chain->reader;
    if (!reader->layout->frame_is_entry)
        return reader->layout->minor <= 10;
    /* A generator that passes on a throw() is in the chain with the flag of its last run. */
    return python_byte(reader, frame + reader->layout->frame_is_entry) &&
           chain->frame == frame_below_group(chain);
}

static uintptr_t leave_frame(struct python_chain *chain)
{
    uintptr_t frame = chain->frame;
    chain->reader->has_failed |= frame == chain->milestone;
    chain->length++;
    if (!(chain->length & (chain->length - 1)))
        chain->milestone = frame;
    chain->frame = python_pointer(chain->reader, frame + chain->reader->layout->frame_previous);
    return frame;
}

struct python_step python_chain_next(struct python_chain *chain)
{
    struct python_reader *reader = chain->reader;
    while (!reader->has_failed) {
        if (chain->position == AT_END_OF_GROUP)
            return end_group(chain, 0);
        if (!chain->frame && chain->position == INSIDE_GROUP)
            break;
        if (!chain->frame)
            enter_next_interpreter(chain);
        if (!chain->frame)
            return reader->has_failed ? torn(chain)
                                      : (struct python_step){.kind = STEP_END_OF_CHAIN};
        uintptr_t frame = leave_frame(chain);
        if (is_shim(reader, frame))
            return end_group(chain, frame);
        struct python_step step = {
            STEP_FRAME, .code = python_pointer(reader, frame + reader->layout->frame_code) &
                                ~(uintptr_t)POINTER_TAGS};
        step.frame = frame;
        chain->position = is_last_of_group(chain, frame) ? AT_END_OF_GROUP : INSIDE_GROUP;
        if (recall(reader, &step))
            return step;
        reader->has_failed |= !python_is_code(reader, step.code);
        if (read_instruction(reader, frame, &step) && !reader->has_failed)
            return step;
    }
    return torn(chain);
}

bool python_futex_is_gils(struct python_reader *reader, uintptr_t futex)
{
    /* A few words come before its two locks and their conditions. */
    const size_t size = 4 * sizeof(long) + 2 * (sizeof(pthread_mutex_t) + sizeof(pthread_cond_t));
    const struct python_layout *layout = reader->layout;
    if (layout->runtime_gil)
        return futex - (reader->interpreter->runtime + layout->runtime_gil) < size;
    uintptr_t interpreter = first_interpreter(reader);
    for (int left = MOST_INTERPRETERS; interpreter && left; left--) {
        uintptr_t gil = python_pointer(reader, interpreter + layout->interpreter_gil);
        if (gil && futex - gil < size)
            return true;
        interpreter = python_pointer(reader, interpreter + layout->interpreter_next);
    }
    return false;
}
