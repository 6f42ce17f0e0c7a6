/* Where each CPython keeps what prun reads. None of it is an interface of Python's, but it stays
 * the same through a minor version. tests/programs/python/layout.c compares a row with the headers
 * of its version, and prints the row for a new one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Offsets in bytes. One that a version lacks is 0, like that of a first member. */
struct python_layout {
    uint32_t minor;
    uint32_t is_free_threaded;

    uint32_t runtime_interpreters;
    uint32_t runtime_gil; /* the lock itself, until 3.11 */
    uint32_t interpreter_next;
    uint32_t interpreter_threads;
    uint32_t interpreter_gil;           /* a pointer to it, from 3.12 */
    uint32_t runtime_offset_of_threads; /* from 3.13, where it states `interpreter_threads` */
    uint32_t thread_previous;
    uint32_t thread_next;
    uint32_t thread_id;
    uint32_t thread_frame; /* in 3.11 and 3.12, the pointer to the innermost cframe */

    /* Each call of the evaluator has a cframe on its native stack, in 3.11 and 3.12. */
    uint32_t cframe_frame;
    uint32_t cframe_previous;

    uint32_t frame_previous;
    uint32_t frame_code;
    uint32_t frame_instruction; /* an index until 3.10, then a pointer */
    uint32_t frame_locals;
    uint32_t frame_owner;
    uint32_t frame_is_entry;
    uint32_t frame_bytecode_copy; /* which of its code's copies a free-threaded frame runs */

    uint32_t code_name;
    uint32_t code_file;
    uint32_t code_first_line;
    uint32_t code_line_table;
    uint32_t code_bytecode;
    uint32_t code_bytecode_copies;
    uint32_t code_first_traceable;
    uint32_t code_version;

    uint32_t object_type;
    uint32_t object_size;
    uint32_t type_name;
    uint32_t type_flags;
    uint32_t bytes_data;
    uint32_t string_length;
    uint32_t string_state;
    uint32_t string_kind_bit; /* three bits of the state; "compact" and "ascii" follow */
    uint32_t ascii_data;
    uint32_t compact_data; /* a string that is not compact has a pointer there */

    uint32_t type_basic_size;
    uint32_t type_dict_offset;
    uint32_t type_vectorcall_offset;
    uint32_t type_shared_keys;
    uint32_t managed_dict_before; /* an instance's address, from 3.11 */
    uint32_t dict_keys;
    uint32_t dict_values;
    uint32_t values_items;
    uint32_t keys_index_size; /* its slots until 3.10, then the logarithm of its bytes */
    uint32_t keys_kind;
    uint32_t keys_count;
    uint32_t keys_index;
};

/* NULL for a version that prun does not know. */
const struct python_layout *python_layout_of(unsigned minor, bool is_free_threaded);
