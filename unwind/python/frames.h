/* Follows a thread's chain of Python frames, from the innermost.
 * Runs in the signal handler: reads through `struct python_reader`. */
#pragma once

#include "unwind/python/reader.h"

/* One call of the evaluator runs a group of frames: a single one until 3.10. */
enum python_step_kind { STEP_FRAME, STEP_END_OF_GROUP, STEP_END_OF_CHAIN, STEP_TORN };

struct python_step {
    enum python_step_kind kind;
    uint32_t offset; /* of a frame's instruction, in bytes */
    uintptr_t code;
    uintptr_t frame;
    /* Where deaths of code are counted, a hash of the frame's own words and of that count. */
    uint64_t living_hash;
    uint32_t known_address; /* of its named frame, if that hash is known; `offset` is then not */
    /* At a group's end, an address within its evaluator's native frame. 0 until 3.10. */
    uintptr_t anchor;
};

struct python_chain {
    struct python_reader *reader;
    uintptr_t thread_id;
    uintptr_t *last_state;
    uintptr_t next_interpreter;
    uintptr_t frame;
    uintptr_t cframe;
    enum { BETWEEN_GROUPS, INSIDE_GROUP, AT_END_OF_GROUP } position;
    uintptr_t milestone; /* an earlier frame: the chain is a circle if it comes again */
    uint32_t length;
};

/* `thread_id` is that thread's pthread_self(). `last_state` keeps the address of its thread state
 * from one walk to the next, and may start as anything. */
struct python_chain python_chain_of(struct python_reader *reader, uintptr_t thread_id,
                                    uintptr_t *last_state);

/* Frames that have not begun to run are passed over, as in Python's own tracebacks. */
struct python_step python_chain_next(struct python_chain *chain);

/* Whether a thread that waits on this futex waits for the GIL. */
bool python_futex_is_gils(struct python_reader *reader, uintptr_t futex);
