/* Runs in the signal handler: reads through `struct python_reader`. */
#include "unwind/python/thread_names.h"

#include "unwind/python/attributes.h"
#include "unwind/python/objects.h"

enum { MOST_STEPS = 4096, POINTER_TAGS = 3 };

/* A Thread or a Process spends its whole life inside this method of its own. */
static bool is_bootstrap(struct python_reader *reader, uintptr_t code, bool of_process)
{
    const char *name = reader->layout->minor <= 10 ? "_bootstrap"
                       : of_process                ? "BaseProcess._bootstrap"
                                                   : "Thread._bootstrap";
    return python_code_is(reader, code, name, of_process ? "/process.py" : "threading.py");
}

bool python_thread_name(struct python_chain *chain, const struct shm_thread *slot, char *text,
                        size_t size)
{
    struct python_reader *reader = chain->reader;
    bool is_first = slot->tid == slot->pid;
    if (is_first && !(slot->flags & SLOT_WORKER))
        return false;
    for (int left = MOST_STEPS; left; left--) {
        struct python_step step = python_chain_next(chain);
        if (step.kind == STEP_END_OF_CHAIN || step.kind == STEP_TORN)
            break;
        if (step.kind != STEP_FRAME || !is_bootstrap(reader, step.code, is_first))
            continue;
        uintptr_t self = python_pointer(reader, step.frame + reader->layout->frame_locals) &
                         ~(uintptr_t)POINTER_TAGS;
        return python_string_read(reader, python_attribute(reader, self, "_name"), text, size);
    }
    return false;
}
