/* A signalfd that takes SAMPLE_SIGNAL would also read a sample that lands inside the read. So where
 * samples can, it takes that signal only once the program has had one of its own.
 * Runs in the signal handler: makes only system calls. */
#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/core/withdrawal.h"
#include "sampler/hooks/hooks.h"
#include "sampler/signals/signal_view.h"

enum { MOST_SIGNAL_FILES = 8 };

static struct signal_file {
    _Atomic uint64_t mask; /* as the program asked for it; 0 while the entry is free */
    int fd;
} narrowed[MOST_SIGNAL_FILES];

static void set_mask(int fd, uint64_t mask)
{
    syscall(SYS_signalfd4, fd, &mask, sizeof mask, 0);
}

int hook_signalfd(int fd, const sigset_t *set, int flags)
{
    int result = real.signalfd(fd, set, flags);
    if (result < 0 || !samples_can_interrupt() || !this_thread || !sampler_is_at_work())
        return result;
    uint64_t mask = mask_bits(set);
    TABLE_EACH (file, narrowed)
        if (file->fd == result)
            file->mask = 0;
    if (!(mask & SIGNAL_BIT(SAMPLE_SIGNAL)) || this_thread->paused)
        return result;
    TABLE_EACH (file, narrowed)
        if (atomic_compare_exchange_strong(&file->mask, &(uint64_t){0}, mask)) {
            file->fd = result;
            set_mask(result, mask & ~SIGNAL_BIT(SAMPLE_SIGNAL));
            break;
        }
    return result;
}

/* The kernel refuses a descriptor that has become another kind of file since. */
void signal_files_widen(void)
{
    TABLE_EACH (file, narrowed) {
        uint64_t mask = atomic_exchange(&file->mask, 0);
        if (mask)
            set_mask(file->fd, mask);
    }
}
