#include "launcher/watch/identity.h"

#include "base/proc.h"
#include "base/support.h"
#include "unwind/python/thread_names.h"

/* A thread names itself early on, but may first wait a few times. */
enum { EAGER_READINGS = 8, AGE_PER_GAP = 4 };

static bool read_kernels_name(pid_t pid, pid_t tid, char name[KERNEL_NAME_BYTES])
{
    char line[KERNEL_NAME_BYTES + 1];
    ssize_t length = proc_read(line, sizeof line, "/proc/%d/task/%d/comm", pid, tid);
    if (length <= 0)
        return false;
    line[length - 1] = '\0';
    memcpy(name, line, length);
    return true;
}

static bool read_pythons_name(const struct shm_thread *slot, char *text, size_t size)
{
    static struct python_memo memo;
    struct memory memory = {.pid = slot->tid};
    struct python_interpreter interpreter;
    struct python_reader reader;
    memory_forget(&memory);
    if (!slot->python || !memory_copy(&memory, slot->python, &interpreter, sizeof interpreter) ||
        !python_reader_start(&reader, &interpreter, &memo, &memory))
        return false;
    memo.code_type = 0;
    uintptr_t state = 0;
    struct python_chain chain = python_chain_of(&reader, slot->descriptor, &state);
    return python_thread_name(&chain, slot, text, size);
}

static void read_origin(struct identity *identity, struct shm_thread *slot)
{
    struct task_status status;
    if (slot->tid == slot->pid && proc_task_status(slot->pid, &status))
        identity->parent = status.parent;
    if (!slot->name.at_exec[0])
        read_kernels_name(slot->pid, slot->pid, slot->name.at_exec);
}

void identity_look(struct identity *identity, struct shm_thread *slot, bool is_thorough)
{
    int64_t now = clock_ns(CLOCK_MONOTONIC);
    if (identity->readings >= EAGER_READINGS && now < identity->due_ns && !is_thorough)
        return;
    if (!identity->readings++)
        read_origin(identity, slot);
    identity->due_ns = now + (now - slot->start_ns) / AGE_PER_GAP;
    char text[THREAD_NAME_BYTES];
    if (read_pythons_name(slot, text, sizeof text))
        thread_name_note(&slot->name, text, true);
    else if (read_kernels_name(slot->pid, slot->tid, text))
        thread_name_note(&slot->name, text, false);
}
