/* Runs in the signal handler: makes a system call, and reads through `struct python_reader`. */
#include "sampler/core/thread_naming.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/table.h"
#include "sampler/python/interpreter.h"
#include "unwind/python/thread_names.h"

enum { SAMPLES_PER_GAP = 8, LONGEST_GAP = 256 };

static void note_name(struct thread *thread)
{
    struct shm_thread *slot = thread->slot;
    char text[THREAD_NAME_BYTES] = "";
    struct python_reader reader;
    struct python_chain chain;
    if (python_own_chain(thread, &reader, &chain) &&
        python_thread_name(&chain, slot, text, sizeof text))
        thread_name_note(&slot->name, text, true);
    else if (syscall(SYS_prctl, PR_GET_NAME, text, 0, 0, 0) == 0)
        thread_name_note(&slot->name, text, false);
}

void thread_naming_sample(struct thread *thread)
{
    struct shm_thread_name *name = &thread->slot->name;
    if (name->samples++ < name->due_sample)
        return;
    name->due_sample = name->samples + MIN(name->samples / SAMPLES_PER_GAP, LONGEST_GAP);
    note_name(thread);
}
