/* Reads CPython's objects, in this process or in another, without ever faulting. A sample can land
 * while the interpreter is half-way through changing them, so no pointer is trusted.
 * Runs in the signal handler: makes system calls. */
#pragma once

#include <stdatomic.h>
#include <string.h>

#include "unwind/arch/arch.h"
#include "unwind/memory.h"
#include "unwind/python/layouts.h"

/* A process's CPython. The recorder copies this, so it has no pointer to follow. */
struct python_interpreter {
    uintptr_t runtime; /* the address of _PyRuntime; 0 if there is none that prun knows */
    size_t runtime_size;
    uintptr_t evaluator_start;
    uintptr_t evaluator_end;
    uint8_t minor;
    uint8_t is_free_threaded;
};

enum { KNOWN_PYTHON_FRAMES = 1 << 14, LIVING_PYTHON_FRAMES = 1 << 12, PROBED_PAGES = 64 };

/* What walks have learnt of one interpreter. All threads share it. Zero it for another. */
struct python_memo {
    _Atomic uintptr_t code_type;
    _Atomic uintptr_t evaluator_frame_size;
    _Atomic uint64_t frames[KNOWN_PYTHON_FRAMES]; /* see python_frame_key() */
    /* Only in the interpreter's own process: see sampler/python/code_deaths.h. */
    _Atomic bool watching_has_begun;
    _Atomic bool are_deaths_counted;
    _Atomic uint64_t code_deaths;
    _Atomic uint64_t living_frames[LIVING_PYTHON_FRAMES];
};

/* An entry of its tables is most of a frame's hash, and in these bits its address in module 0. */
#define MEMO_ADDRESS_BITS ((UINT64_C(1) << 17) - 1)

/* 0 if the entry is another frame's. */
static inline uint32_t memo_address(const _Atomic uint64_t *entry, uint64_t hash)
{
    uint64_t known = atomic_load_explicit(entry, memory_order_acquire);
    return (known ^ hash) <= MEMO_ADDRESS_BITS ? known & MEMO_ADDRESS_BITS : 0;
}

static inline void memo_keep(_Atomic uint64_t *entry, uint64_t hash, uint32_t address)
{
    atomic_store_explicit(entry, (hash & ~MEMO_ADDRESS_BITS) | address, memory_order_release);
}

/* Serves one walk. */
struct python_reader {
    const struct python_interpreter *interpreter;
    const struct python_layout *layout;
    struct python_memo *memo;
    struct memory *remote; /* NULL for this process */
    bool has_failed;       /* once a read has, which then gave 0 */
    /* These need no probe. From 3.11, the first holds the main interpreter and its first thread. */
    struct window runtime;
    struct window stack; /* or zeros */
    uintptr_t last_file;
    uint64_t last_file_hash;
    uintptr_t probed_pages[PROBED_PAGES]; /* 1 + the number of a page that can be read */
};

/* False if there is no interpreter that prun knows. */
static inline bool python_reader_start(struct python_reader *reader,
                                       const struct python_interpreter *interpreter,
                                       struct python_memo *memo, struct memory *remote)
{
    uintptr_t runtime = interpreter->runtime;
    const struct python_layout *layout =
        runtime ? python_layout_of(interpreter->minor, interpreter->is_free_threaded) : NULL;
    if (layout)
        *reader = (struct python_reader){
            interpreter, layout, memo, .remote = remote,
            .runtime = window_in_place(runtime, runtime + interpreter->runtime_size)};
    return layout;
}

static inline bool python_needs_probe(const struct python_reader *reader, uintptr_t address)
{
    return (address < reader->runtime.start || address >= reader->runtime.end) &&
           (address < reader->stack.start || address >= reader->stack.end);
}

/* Asking the kernel once for each page costs a third of having it copy the objects. */
static inline bool python_can_read(struct python_reader *reader, uintptr_t address)
{
    uintptr_t page = address / SMALLEST_PAGE;
    uintptr_t *probed = &reader->probed_pages[page % PROBED_PAGES];
    if (*probed != page + 1 && python_needs_probe(reader, address) &&
        !own_page_is_readable(page * SMALLEST_PAGE))
        return false;
    *probed = page + 1;
    return true;
}

/* `size` is 1, 2, 4 or 8. Fields are aligned, so none spans two pages. */
static inline uint64_t python_read(struct python_reader *reader, uintptr_t address, size_t size)
{
    uint64_t value = 0;
    if (!address || address & (size - 1) ||
        (reader->remote ? !memory_copy(reader->remote, address, &value, size)
                        : !python_can_read(reader, address)))
        reader->has_failed = true;
    else if (!reader->remote)
        memcpy(&value, (const void *)address, size);
    return value;
}

static inline uintptr_t python_pointer(struct python_reader *reader, uintptr_t address)
{
    return python_read(reader, address, sizeof(uintptr_t));
}

static inline int32_t python_int(struct python_reader *reader, uintptr_t address)
{
    return (int32_t)python_read(reader, address, sizeof(int32_t));
}

static inline uint8_t python_byte(struct python_reader *reader, uintptr_t address)
{
    return (uint8_t)python_read(reader, address, 1);
}

static inline uint64_t python_hash_with(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}
