/* Prints the row of unwind/python/layouts.c that the headers of one CPython call for. Exits with 1
 * if prun's own row differs. Build it with that Python's include folder, and that file. */
#define Py_BUILD_CORE
#include <Python.h>

#include <stddef.h>

#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_dict.h>
#include <internal/pycore_object.h>
#endif
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#include "unwind/python/layouts.h"

static struct python_layout wanted;

#define SET(field, value) \
    ((wanted.field = (value)) ? printf(" ." #field " = %u,", wanted.field) : 0)
#define AT(field, type, member) SET(field, offsetof(type, member))

static void describe_threads(void)
{
    AT(runtime_interpreters, _PyRuntimeState, interpreters.head);
#if PY_MINOR_VERSION <= 11
    AT(runtime_gil, _PyRuntimeState, ceval.gil);
#endif
    AT(interpreter_next, PyInterpreterState, next);
#if PY_MINOR_VERSION <= 10
    AT(interpreter_threads, PyInterpreterState, tstate_head);
#else
    AT(interpreter_threads, PyInterpreterState, threads.head);
#endif
#if PY_MINOR_VERSION >= 12
    AT(interpreter_gil, PyInterpreterState, ceval.gil);
#endif
#if PY_MINOR_VERSION >= 13
    AT(runtime_offset_of_threads, _PyRuntimeState, debug_offsets.interpreter_state.threads_head);
#endif
    AT(thread_previous, PyThreadState, prev);
    AT(thread_next, PyThreadState, next);
    AT(thread_id, PyThreadState, thread_id);
#if PY_MINOR_VERSION <= 10
    AT(thread_frame, PyThreadState, frame);
#elif PY_MINOR_VERSION <= 12
    AT(thread_frame, PyThreadState, cframe);
    AT(cframe_frame, _PyCFrame, current_frame);
    AT(cframe_previous, _PyCFrame, previous);
#else
    AT(thread_frame, PyThreadState, current_frame);
#endif
}

static void describe_frames(void)
{
#if PY_MINOR_VERSION <= 10
    AT(frame_previous, PyFrameObject, f_back);
    AT(frame_code, PyFrameObject, f_code);
    AT(frame_instruction, PyFrameObject, f_lasti);
    AT(frame_locals, PyFrameObject, f_localsplus);
#else
    AT(frame_previous, _PyInterpreterFrame, previous);
#if PY_MINOR_VERSION <= 12
    AT(frame_code, _PyInterpreterFrame, f_code);
    AT(frame_instruction, _PyInterpreterFrame, prev_instr);
#else
    AT(frame_code, _PyInterpreterFrame, f_executable);
    AT(frame_instruction, _PyInterpreterFrame, instr_ptr);
#endif
    AT(frame_locals, _PyInterpreterFrame, localsplus);
    AT(frame_owner, _PyInterpreterFrame, owner);
#endif
#if PY_MINOR_VERSION == 11
    AT(frame_is_entry, _PyInterpreterFrame, is_entry);
#endif
#if PY_MINOR_VERSION >= 14 && defined(Py_GIL_DISABLED)
    AT(frame_bytecode_copy, _PyInterpreterFrame, tlbc_index);
    AT(code_bytecode_copies, PyCodeObject, co_tlbc);
#endif
}

static void describe_code(void)
{
#if PY_MINOR_VERSION <= 10
    AT(code_name, PyCodeObject, co_name);
#else
    AT(code_name, PyCodeObject, co_qualname);
#endif
    AT(code_file, PyCodeObject, co_filename);
    AT(code_first_line, PyCodeObject, co_firstlineno);
#if PY_MINOR_VERSION == 9
    AT(code_line_table, PyCodeObject, co_lnotab);
#else
    AT(code_line_table, PyCodeObject, co_linetable);
#endif
#if PY_MINOR_VERSION >= 11
    AT(code_bytecode, PyCodeObject, co_code_adaptive);
    AT(code_first_traceable, PyCodeObject, _co_firsttraceable);
#endif
#if PY_MINOR_VERSION >= 12
    AT(code_version, PyCodeObject, co_version);
#endif
}

static unsigned string_kind_bit(void)
{
    PyASCIIObject string = {.state = {.kind = 1}};
    uint32_t state;
    memcpy(&state, &string.state, sizeof state);
    return __builtin_ctz(state);
}

static void describe_objects(void)
{
    AT(object_type, PyObject, ob_type);
    AT(object_size, PyVarObject, ob_size);
    AT(type_name, PyTypeObject, tp_name);
    AT(type_flags, PyTypeObject, tp_flags);
    AT(bytes_data, PyBytesObject, ob_sval);
    AT(string_length, PyASCIIObject, length);
    AT(string_state, PyASCIIObject, state);
    SET(string_kind_bit, string_kind_bit());
    SET(ascii_data, sizeof(PyASCIIObject));
    SET(compact_data, sizeof(PyCompactUnicodeObject));
}

static void describe_instances(void)
{
    AT(type_basic_size, PyTypeObject, tp_basicsize);
    AT(type_dict_offset, PyTypeObject, tp_dictoffset);
    AT(type_vectorcall_offset, PyTypeObject, tp_vectorcall_offset);
    AT(type_shared_keys, PyHeapTypeObject, ht_cached_keys);
    AT(dict_keys, PyDictObject, ma_keys);
    AT(dict_values, PyDictObject, ma_values);
#if PY_MINOR_VERSION <= 10
    /* No installed header has a dictionary's keys yet. */
    struct keys {
        Py_ssize_t references, slots;
        void *lookup;
        Py_ssize_t usable, count;
        char index[];
    };
    AT(keys_index_size, struct keys, slots);
    AT(keys_count, struct keys, count);
    AT(keys_index, struct keys, index);
#else
    AT(values_items, PyDictValues, values);
    AT(keys_index_size, PyDictKeysObject, dk_log2_index_bytes);
    AT(keys_kind, PyDictKeysObject, dk_kind);
    AT(keys_count, PyDictKeysObject, dk_nentries);
    AT(keys_index, PyDictKeysObject, dk_indices);
#ifdef MANAGED_DICT_OFFSET
    SET(managed_dict_before, -MANAGED_DICT_OFFSET);
#else
    /* 3.12 has this only inside a function that needs a real object. */
    SET(managed_dict_before, 3 * sizeof(PyObject *));
#endif
#endif
}

int main(void)
{
    printf("{");
    SET(minor, PY_MINOR_VERSION);
#ifdef Py_GIL_DISABLED
    SET(is_free_threaded, 1);
#endif
    describe_threads();
    describe_frames();
    describe_code();
    describe_objects();
    describe_instances();
    printf("},\n");
    const struct python_layout *own = python_layout_of(wanted.minor, wanted.is_free_threaded);
    return !own || memcmp(own, &wanted, sizeof wanted) != 0;
}
