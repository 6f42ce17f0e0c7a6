#include "sampler/python/interpreter.h"

#include "base/libraries.h"
#include "sampler/loader/dynamic_symbols.h"
#include "sampler/python/workers.h"

#define EVALUATOR "_PyEval_EvalFrameDefault"

/* The parts of PY_VERSION_HEX. Layouts are settled by the first release candidate. */
enum { MAJOR_SHIFT = 24, MINOR_SHIFT = 16, LEVEL_BITS = 0xf0, LEVEL_CANDIDATE = 0xc0 };

/* From 3.13, _PyRuntime starts with this. */
struct debug_offsets {
    char cookie[8];
    uint64_t version;
    uint64_t is_free_threaded;
};

static struct dynamic_symbols symbols;

/* 0 if it cannot be told. No code may be called yet, and only 3.11 has its version as data. */
static unsigned minor_version(const struct dynamic_symbols *table)
{
    const unsigned long *version = dynamic_symbols_find(table, "Py_Version");
    if (version)
        return *version >> MAJOR_SHIFT == 3 && (*version & LEVEL_BITS) >= LEVEL_CANDIDATE
                   ? (uint8_t)(*version >> MINOR_SHIFT)
                   : 0;
    if (dynamic_symbols_find(table, "PyType_GetName"))
        return 0;
    return dynamic_symbols_find(table, "Py_NewRef")       ? 10
           : dynamic_symbols_find(table, "PyCMethod_New") ? 9
                                                          : 0;
}

static bool is_usual_build(const struct dynamic_symbols *table, const void *runtime,
                           const struct python_layout *layout)
{
    if (layout->runtime_offset_of_threads)
        return ((const uint64_t *)runtime)[layout->runtime_offset_of_threads / sizeof(uint64_t)] ==
               layout->interpreter_threads;
    /* A build that lists all its objects gives each a longer head. */
    return !dynamic_symbols_find(table, "_Py_ForgetReference");
}

static bool recognise(const struct dynamic_symbols *table, struct python_interpreter *found)
{
    const struct debug_offsets *runtime = dynamic_symbols_find(table, "_PyRuntime");
    found->evaluator_start = (uintptr_t)dynamic_symbols_find(table, EVALUATOR);
    found->evaluator_end = found->evaluator_start + dynamic_symbols_size(table, EVALUATOR);
    found->minor = minor_version(table);
    found->is_free_threaded = runtime && found->minor >= 13 && runtime->is_free_threaded;
    found->runtime = (uintptr_t)runtime;
    found->runtime_size = dynamic_symbols_size(table, "_PyRuntime");
    const struct python_layout *layout = python_layout_of(found->minor, found->is_free_threaded);
    return runtime && found->evaluator_start && layout && is_usual_build(table, runtime, layout);
}

void python_notice_module(const struct link_map *map)
{
    if (process.python.runtime)
        return;
    struct dynamic_symbols table = dynamic_symbols_of(map);
    struct python_interpreter found;
    if (!dynamic_symbols_find(&table, "PyEval_EvalCode") && !library_is(map->l_name, PYPY))
        return;
    process.shm->has_python = process.has_python = true;
    python_mark_if_worker();
    if (!recognise(&table, &found)) {
        process.shm->notices[NOTICE_UNKNOWN_PYTHON] = true;
        return;
    }
    symbols = table;
    /* Samples and the recorder go by `runtime`, so it comes last. */
    uintptr_t runtime = found.runtime;
    found.runtime = 0;
    process.python = found;
    atomic_thread_fence(memory_order_release);
    process.python.runtime = runtime;
    atomic_fetch_add(&process.map.generation, 1);
}

void python_forget_code(uintptr_t start, uintptr_t end)
{
    if (!process.python.runtime || process.python.evaluator_start - start >= end - start)
        return;
    process.python.runtime = 0;
    memset(&process.python_memo, 0, sizeof process.python_memo);
}

void *python_symbol(const char *name)
{
    return process.python.runtime ? dynamic_symbols_find(&symbols, name) : NULL;
}
