/* Runs in the signal handler: calls nothing. */
#include "unwind/python/layouts.h"

#include "base/table.h"

static const struct python_layout layouts[] = {
    // clang-format off
    {.minor = 9, .runtime_interpreters = 32, .runtime_gil = 352, .interpreter_threads = 8,
     .thread_next = 8, .thread_id = 176, .thread_frame = 24, .frame_previous = 24, .frame_code = 32,
     .frame_instruction = 104, .frame_locals = 360, .code_name = 112, .code_file = 104,
     .code_first_line = 40, .code_line_table = 120, .object_type = 8, .object_size = 16,
     .type_name = 24, .type_flags = 168, .bytes_data = 32, .string_length = 16, .string_state = 32,
     .string_kind_bit = 2, .ascii_data = 48, .compact_data = 72, .type_basic_size = 32,
     .type_dict_offset = 288, .type_vectorcall_offset = 56, .type_shared_keys = 864,
     .dict_keys = 32, .dict_values = 40, .keys_index_size = 8, .keys_count = 32, .keys_index = 40},

    {.minor = 10, .runtime_interpreters = 32, .runtime_gil = 352, .interpreter_threads = 8,
     .thread_next = 8, .thread_id = 176, .thread_frame = 24, .frame_previous = 24, .frame_code = 32,
     .frame_instruction = 96, .frame_locals = 352, .code_name = 112, .code_file = 104,
     .code_first_line = 40, .code_line_table = 120, .object_type = 8, .object_size = 16,
     .type_name = 24, .type_flags = 168, .bytes_data = 32, .string_length = 16, .string_state = 32,
     .string_kind_bit = 2, .ascii_data = 48, .compact_data = 72, .type_basic_size = 32,
     .type_dict_offset = 288, .type_vectorcall_offset = 56, .type_shared_keys = 872,
     .dict_keys = 32, .dict_values = 40, .keys_index_size = 8, .keys_count = 32, .keys_index = 40},

    {.minor = 11, .runtime_interpreters = 40, .runtime_gil = 360, .interpreter_threads = 16,
     .thread_next = 8, .thread_id = 152, .thread_frame = 56, .cframe_frame = 8,
     .cframe_previous = 16, .frame_previous = 48, .frame_code = 32, .frame_instruction = 56,
     .frame_locals = 72, .frame_owner = 69, .frame_is_entry = 68, .code_name = 128,
     .code_file = 112, .code_first_line = 72, .code_line_table = 136, .code_bytecode = 184,
     .code_first_traceable = 168, .object_type = 8, .object_size = 16, .type_name = 24,
     .type_flags = 168, .bytes_data = 32, .string_length = 16, .string_state = 32,
     .string_kind_bit = 2, .ascii_data = 48, .compact_data = 72, .type_basic_size = 32,
     .type_dict_offset = 288, .type_vectorcall_offset = 56, .type_shared_keys = 872,
     .dict_keys = 32, .dict_values = 40, .keys_index_size = 9, .keys_kind = 10, .keys_count = 24,
     .keys_index = 32, .managed_dict_before = 24},

    {.minor = 12, .runtime_interpreters = 40, .interpreter_threads = 72, .interpreter_gil = 384,
     .thread_next = 8, .thread_id = 136, .thread_frame = 56, .cframe_previous = 8,
     .frame_previous = 8, .frame_instruction = 56, .frame_locals = 72, .frame_owner = 70,
     .code_name = 128, .code_file = 112, .code_first_line = 68, .code_line_table = 136,
     .code_bytecode = 192, .code_first_traceable = 176, .code_version = 92, .object_type = 8,
     .object_size = 16, .type_name = 24, .type_flags = 168, .bytes_data = 32, .string_length = 16,
     .string_state = 32, .string_kind_bit = 2, .ascii_data = 40, .compact_data = 56,
     .type_basic_size = 32, .type_dict_offset = 288, .type_vectorcall_offset = 56,
     .type_shared_keys = 880, .dict_keys = 32, .dict_values = 40, .keys_index_size = 9,
     .keys_kind = 10, .keys_count = 24, .keys_index = 32, .managed_dict_before = 24},

    {.minor = 13, .runtime_interpreters = 632, .interpreter_next = 7264,
     .interpreter_threads = 7344, .interpreter_gil = 16, .runtime_offset_of_threads = 72,
     .thread_next = 8, .thread_id = 152, .thread_frame = 72, .frame_previous = 8,
     .frame_instruction = 56, .frame_locals = 72, .frame_owner = 70, .code_name = 128,
     .code_file = 112, .code_first_line = 68, .code_line_table = 136, .code_bytecode = 200,
     .code_first_traceable = 184, .code_version = 92, .object_type = 8, .object_size = 16,
     .type_name = 24, .type_flags = 168, .bytes_data = 32, .string_length = 16, .string_state = 32,
     .string_kind_bit = 2, .ascii_data = 40, .compact_data = 56, .type_basic_size = 32,
     .type_dict_offset = 288, .type_vectorcall_offset = 56, .type_shared_keys = 880,
     .dict_keys = 32, .dict_values = 40, .values_items = 8, .keys_index_size = 9, .keys_kind = 10,
     .keys_count = 24, .keys_index = 32, .managed_dict_before = 24},

    {.minor = 13, .is_free_threaded = 1, .runtime_interpreters = 632, .interpreter_next = 7264,
     .interpreter_threads = 7344, .interpreter_gil = 16, .runtime_offset_of_threads = 72,
     .thread_next = 8, .thread_id = 152, .thread_frame = 72, .frame_previous = 8,
     .frame_instruction = 56, .frame_locals = 72, .frame_owner = 70, .code_name = 144,
     .code_file = 128, .code_first_line = 84, .code_line_table = 152, .code_bytecode = 216,
     .code_first_traceable = 200, .code_version = 108, .object_type = 24, .object_size = 32,
     .type_name = 40, .type_flags = 184, .bytes_data = 48, .string_length = 32, .string_state = 48,
     .string_kind_bit = 2, .ascii_data = 56, .compact_data = 72, .type_basic_size = 48,
     .type_dict_offset = 304, .type_vectorcall_offset = 72, .type_shared_keys = 896,
     .dict_keys = 48, .dict_values = 56, .values_items = 8, .keys_index_size = 9, .keys_kind = 10,
     .keys_count = 24, .keys_index = 32, .managed_dict_before = 8},

    {.minor = 14, .runtime_interpreters = 808, .interpreter_next = 7272,
     .interpreter_threads = 7344, .interpreter_gil = 16, .runtime_offset_of_threads = 72,
     .thread_next = 8, .thread_id = 152, .thread_frame = 72, .frame_previous = 8,
     .frame_instruction = 56, .frame_locals = 80, .frame_owner = 74, .code_name = 128,
     .code_file = 112, .code_first_line = 68, .code_line_table = 136, .code_bytecode = 208,
     .code_first_traceable = 192, .code_version = 92, .object_type = 8, .object_size = 16,
     .type_name = 24, .type_flags = 168, .bytes_data = 32, .string_length = 16, .string_state = 32,
     .string_kind_bit = 2, .ascii_data = 40, .compact_data = 56, .type_basic_size = 32,
     .type_dict_offset = 288, .type_vectorcall_offset = 56, .type_shared_keys = 880,
     .dict_keys = 32, .dict_values = 40, .values_items = 8, .keys_index_size = 9, .keys_kind = 10,
     .keys_count = 24, .keys_index = 32, .managed_dict_before = 24},

    {.minor = 14, .is_free_threaded = 1, .runtime_interpreters = 808, .interpreter_next = 7272,
     .interpreter_threads = 7344, .interpreter_gil = 16, .runtime_offset_of_threads = 72,
     .thread_next = 8, .thread_id = 152, .thread_frame = 72, .frame_previous = 8,
     .frame_instruction = 56, .frame_locals = 80, .frame_owner = 78, .frame_bytecode_copy = 72,
     .code_bytecode_copies = 224, .code_name = 144, .code_file = 128, .code_first_line = 84,
     .code_line_table = 152, .code_bytecode = 232, .code_first_traceable = 208, .code_version = 108,
     .object_type = 24, .object_size = 32, .type_name = 40, .type_flags = 184, .bytes_data = 48,
     .string_length = 32, .string_state = 48, .string_kind_bit = 8, .ascii_data = 56,
     .compact_data = 72, .type_basic_size = 48, .type_dict_offset = 304,
     .type_vectorcall_offset = 72, .type_shared_keys = 896, .dict_keys = 48, .dict_values = 56,
     .values_items = 8, .keys_index_size = 9, .keys_kind = 10, .keys_count = 24, .keys_index = 32,
     .managed_dict_before = 8},

    {.minor = 15, .runtime_interpreters = 936, .interpreter_next = 7264,
     .interpreter_threads = 7336, .interpreter_gil = 16, .runtime_offset_of_threads = 72,
     .thread_next = 8, .thread_id = 176, .thread_frame = 72, .frame_previous = 8,
     .frame_instruction = 56, .frame_locals = 80, .frame_owner = 74, .code_name = 128,
     .code_file = 112, .code_first_line = 68, .code_line_table = 136, .code_bytecode = 208,
     .code_first_traceable = 192, .code_version = 92, .object_type = 8, .object_size = 16,
     .type_name = 24, .type_flags = 168, .bytes_data = 32, .string_length = 16, .string_state = 32,
     .string_kind_bit = 2, .ascii_data = 40, .compact_data = 56, .type_basic_size = 32,
     .type_dict_offset = 288, .type_vectorcall_offset = 56, .type_shared_keys = 888,
     .dict_keys = 32, .dict_values = 40, .values_items = 8, .keys_index_size = 9, .keys_kind = 10,
     .keys_count = 24, .keys_index = 32, .managed_dict_before = 24},
    // clang-format on
};

const struct python_layout *python_layout_of(unsigned minor, bool is_free_threaded)
{
    TABLE_EACH (layout, layouts)
        if (layout->minor == minor && layout->is_free_threaded == is_free_threaded)
            return layout;
    return NULL;
}
