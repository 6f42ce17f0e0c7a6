/* Runs in the signal handler: reads through `struct python_reader`, and enters names in shared
 * memory. */
#include "unwind/python/frame_keys.h"

#include <limits.h>

#include "shm/named_frames.h"
#include "shm/tree.h"
#include "unwind/python/line_tables.h"

enum { LONGEST_NAME = 512, HASHED_BYTES = 256, HASHED_TABLE_BYTES = 64 };

_Static_assert(FIRST_NAMED_FRAME + SHM_MAX_NAMED_FRAMES <= MEMO_ADDRESS_BITS,
               "an address must fit");

static uint64_t hash_of_file(struct python_reader *reader, uintptr_t file)
{
    if (file != reader->last_file) {
        reader->last_file = file;
        reader->last_file_hash =
            python_array_hash(reader, python_string_of(reader, file), HASHED_BYTES);
    }
    return reader->last_file_hash;
}

/* Code that is compiled and dropped in a loop gets the same addresses each time, for itself and for
 * its parts. Before 3.12 numbered it, only its contents tell it apart. */
static uint64_t hash_of_contents(struct python_reader *reader, uintptr_t code)
{
    const struct python_layout *layout = reader->layout;
    struct python_array name =
        python_string_of(reader, python_pointer(reader, code + layout->code_name));
    struct python_array table =
        python_bytes_of(reader, python_pointer(reader, code + layout->code_line_table));
    uint64_t hash = hash_of_file(reader, python_pointer(reader, code + layout->code_file));
    hash = python_hash_with(hash, python_int(reader, code + layout->code_first_line));
    hash = python_hash_with(hash, python_array_hash(reader, name, HASHED_BYTES));
    return python_hash_with(hash, python_array_hash(reader, table, HASHED_TABLE_BYTES));
}

uint64_t python_frame_hash(struct python_reader *reader, const struct python_step *frame)
{
    if (frame->known_address)
        return frame->known_address;
    uint32_t version_offset = reader->layout->code_version;
    uint32_t version = version_offset ? python_int(reader, frame->code + version_offset) : 0;
    uint64_t hash = python_hash_with(python_hash_with(0, frame->code), frame->offset);
    return python_hash_with(hash, version ? version : hash_of_contents(reader, frame->code));
}

static __attribute__((noinline)) uint64_t name_frame(struct python_reader *reader, struct shm *shm,
                                                     const struct python_step *frame)
{
    const struct python_layout *layout = reader->layout;
    uintptr_t code = frame->code, table = python_pointer(reader, code + layout->code_line_table);
    char name[LONGEST_NAME], file[PATH_MAX];
    if (!python_string_read(reader, python_pointer(reader, code + layout->code_name), name,
                            sizeof name) ||
        !python_string_read(reader, python_pointer(reader, code + layout->code_file), file,
                            sizeof file) ||
        !python_is_bytes(reader, table)) {
        reader->has_failed = true;
        return 0;
    }
    uint32_t first_line = python_int(reader, code + layout->code_first_line);
    uint32_t line =
        python_line_at(reader, python_bytes_of(reader, table), first_line, frame->offset);
    return reader->has_failed ? 0
                              : named_frame_key(shm, &(struct frame_name){NAMED_PYTHON, name, file,
                                                                          first_line, line});
}

uint64_t python_frame_key(struct python_reader *reader, struct shm *shm,
                          const struct python_step *frame)
{
    if (frame->known_address)
        return frame_key(0, frame->known_address);
    struct python_memo *memo = reader->memo;
    uint64_t hash = python_frame_hash(reader, frame);
    _Atomic uint64_t *entry = &memo->frames[hash % KNOWN_PYTHON_FRAMES];
    uint32_t known = memo_address(entry, hash);
    uint32_t address = known ? known : frame_address(name_frame(reader, shm, frame));
    if (!known && !reader->has_failed)
        memo_keep(entry, hash, address);
    if (frame->living_hash && !reader->has_failed)
        memo_keep(&memo->living_frames[frame->living_hash % LIVING_PYTHON_FRAMES],
                  frame->living_hash, address);
    return frame_key(0, address);
}
