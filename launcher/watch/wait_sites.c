#include "launcher/watch/wait_sites.h"

#include <sys/uio.h>

#include "base/proc.h"
#include "base/support.h"
#include "launcher/cli/messages.h"
#include "unwind/arch/arch.h"

/* A process that is just ending refuses too. */
enum { LASTING_REFUSAL = 4 };

enum { COPIED_PAGES = 3 };

enum position { POSITION_KNOWN, POSITION_RUNNABLE, POSITION_REFUSED, POSITION_GONE };

struct stop {
    struct frame frame;
    uintptr_t first_argument;
};

/* The line has a system call's number and arguments, the stack pointer and the pc, unless it says
 * "running". */
static enum position read_position(pid_t tid, struct stop *stop)
{
    char text[256];
    if (proc_read(text, sizeof text, "/proc/%d/syscall", tid) < 0)
        return errno == EPERM || errno == EACCES ? POSITION_REFUSED : POSITION_GONE;
    char *pc = strrchr(text, ' ');
    const char *sp = pc ? memrchr(text, ' ', pc - text) : NULL;
    if (!sp)
        return POSITION_RUNNABLE;
    *stop = (struct stop){{.pc = strtoull(pc, NULL, 16), .sp = strtoull(sp, NULL, 16)},
                          strtoull(text + strcspn(text, " "), NULL, 16)};
    return stop->frame.sp ? POSITION_KNOWN : POSITION_GONE;
}

bool thread_is_runnable(pid_t tid)
{
    struct stop unused;
    return read_position(tid, &unused) == POSITION_RUNNABLE;
}

static bool has_stayed(const struct blocked_thread *thread, const struct frame *at)
{
    if (switch_log_is_open(thread->log))
        return !switch_log_has_news(thread->log);
    struct stop now;
    return read_position(thread->slot->tid, &now) == POSITION_KNOWN && now.frame.sp == at->sp &&
           now.frame.pc == at->pc;
}

/* One call copies all that changes when the thread moves on, so that even a brief wait lasts. The
 * stack may end before the last of these pages. */
static bool copy_stack(const struct shm_thread *slot, uintptr_t sp, struct remote_stack *stack)
{
    static unsigned char copy[COPIED_PAGES * SMALLEST_PAGE];
    uintptr_t start = sp / SMALLEST_PAGE * SMALLEST_PAGE;
    size_t part_size = slot->region_part ? sizeof stack->part : 0;
    struct iovec to[] = {{&stack->part, part_size}, {copy, sizeof copy}};
    struct iovec from[1 + COPIED_PAGES] = {{(void *)slot->region_part, part_size}};
    for (size_t i = 0; i < COPIED_PAGES; i++)
        from[1 + i] = (struct iovec){(void *)(start + i * SMALLEST_PAGE), SMALLEST_PAGE};
    ssize_t length = process_vm_readv(slot->tid, to, COUNT_OF(to), from, COUNT_OF(from), 0);
    stack->copy = (struct window){start, start + MAX(length - (ssize_t)part_size, 0), copy};
    return length >= 0;
}

static struct remote *remote_of(struct site_finder *finder, struct shm *shm,
                                const struct shm_thread *slot)
{
    size_t at = 0;
    while (at < KEPT_REMOTES - 1 && finder->recent[at].remote &&
           finder->recent[at].image != slot->image)
        at++;
    struct remote *remote = finder->recent[at].remote;
    memmove(&finder->recent[1], &finder->recent[0], at * sizeof finder->recent[0]);
    finder->recent[0].image = slot->image;
    finder->recent[0].remote = remote ? remote : remote_new(shm, false);
    return remote_follow_sampler(finder->recent[0].remote, slot) ? finder->recent[0].remote : NULL;
}

static void note_refusal(struct site_finder *finder, bool is_refused)
{
    finder->refusals = is_refused ? finder->refusals + 1 : 0;
    if (finder->refusals == LASTING_REFUSAL)
        warn("blocked time has no stacks: this kernel does not let prun look into the program "
             "(see kernel.yama.ptrace_scope)");
}

struct wait_site wait_site_find(struct site_finder *finder, struct shm *shm,
                                const struct blocked_thread *thread)
{
    const struct shm_thread *slot = thread->slot;
    struct wait_site site = {.region = slot->region,
                             .is_paused = !recording_is_on(slot->recording)};
    uint64_t syncing_for = slot->syncing_for;
    struct stop stop;
    enum position position = read_position(slot->tid, &stop);
    if (position == POSITION_REFUSED)
        note_refusal(finder, true);
    if (position != POSITION_KNOWN)
        return site;
    struct frame frame = stop.frame;
    struct remote_stack stack = {registers_of_frame(&frame),
                                 .stands_still = true,
                                 .syncing_for = syncing_for,
                                 .descriptor = slot->descriptor,
                                 .first_argument = stop.first_argument,
                                 .thread = slot};
    bool is_copied = copy_stack(slot, frame.sp, &stack);
    note_refusal(finder, !is_copied && (errno == EPERM || errno == ENOSYS));
    if (!has_stayed(thread, &frame))
        return site;
    struct remote *remote = thread->outside ? thread->outside : remote_of(finder, shm, slot);
    if (!remote)
        return site;
    site.region = site.region ? site.region : remote_inherited_region(remote, stack.part);
    site.node = remote_walk(remote, &stack);
    enum python_outcome python = remote_python_outcome(remote);
    if (has_stayed(thread, &frame)) {
        python_count_outcome(shm, python);
        return site;
    }
    /* The copy holds no part, not the frames of the thread that opened its region, and not
     * Python's. */
    stack.stands_still = false;
    site.node = stack.part || python != PYTHON_ABSENT ? 0 : remote_walk(remote, &stack);
    return site;
}
