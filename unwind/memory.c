/* Runs in the signal handler: makes system calls and calls memcpy. */
#include "unwind/memory.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/table.h"

bool own_page_is_readable(uintptr_t address)
{
    /* The kernel reads the new mask before it rejects the first argument. */
    return address && syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) != 0 &&
           errno == EINVAL;
}

void memory_forget(struct memory *memory)
{
    for (int i = 0; i < CHUNK_COUNT; i++)
        memory->chunk_addresses[i] = 1;
}

static bool fetch_from_mirror(const struct memory *memory, uintptr_t address, void *chunk)
{
    for (size_t i = 0; i < memory->mirror_count; i++) {
        const struct window *mirror = &memory->mirrors[i];
        if (address < mirror->start || address >= mirror->end)
            continue;
        const unsigned char *from = mirror->data + (address - mirror->start);
        return own_page_is_readable((uintptr_t)from) && memcpy(chunk, from, CHUNK_BYTES);
    }
    return false;
}

static bool fetch(const struct memory *memory, uintptr_t address, void *chunk)
{
    struct iovec to = {chunk, CHUNK_BYTES}, from = {(void *)address, CHUNK_BYTES};
    if (fetch_from_mirror(memory, address, chunk) ||
        process_vm_readv(memory->pid, &to, 1, &from, 1, 0) == CHUNK_BYTES)
        return true;
    /* Some containers forbid that call. A probe is second best: the page can go just after it. */
    if (!memory->is_own || errno == EFAULT || !own_page_is_readable(address))
        return false;
    memcpy(chunk, (const void *)address, CHUNK_BYTES);
    return true;
}

bool memory_copy(struct memory *memory, uintptr_t address, void *to, size_t size)
{
    for (unsigned char *out = to; size;) {
        size_t offset = address % CHUNK_BYTES, part = MIN(size, CHUNK_BYTES - offset);
        size_t index = address / CHUNK_BYTES % CHUNK_COUNT;
        if (memory->chunk_addresses[index] != address - offset) {
            memory->chunk_addresses[index] = 1;
            if (!fetch(memory, address - offset, memory->chunks[index]))
                return false;
            memory->chunk_addresses[index] = address - offset;
        }
        memcpy(out, &memory->chunks[index][offset], part);
        out += part;
        address += part;
        size -= part;
    }
    return true;
}

bool memory_read(struct memory *memory, uintptr_t address, uint64_t *word)
{
    return window_read(&memory->tables, address, word) ||
           window_read(&memory->stack, address, word) ||
           memory_copy(memory, address, word, sizeof *word);
}
