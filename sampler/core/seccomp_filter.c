#include "sampler/core/seccomp_filter.h"

#include <linux/audit.h>
#include <linux/seccomp.h>

#include "base/system_calls.h"
#include "base/table.h"
#include "sampler/core/own_pointers.h"
#include "sampler/core/thread.h"

enum { MOST_BRANCHES = 48 };

/* Every system call that the sampler makes, also in the programs that this one starts. */
static const short must_work[] = {SYS_rt_sigreturn,
                                  SYS_rt_sigprocmask,
                                  SYS_rt_sigpending,
                                  SYS_rt_sigaction,
                                  SYS_rt_sigtimedwait,
                                  SYS_rt_sigqueueinfo,
                                  SYS_rt_tgsigqueueinfo,
                                  SYS_sigaltstack,
                                  SYS_clock_gettime,
                                  SYS_getpid,
                                  SYS_gettid,
                                  SYS_tgkill};
static const short may_fail[] = {
    SYS_timer_create, SYS_timer_settime, SYS_timer_delete, SYS_futex,      SYS_process_vm_readv,
    SYS_sched_yield,  SYS_getuid,        SYS_getcwd,       SYS_readlinkat, SYS_mmap,
    SYS_mprotect,     SYS_munlock,       SYS_madvise,      SYS_prlimit64,  SYS_shmctl,
    SYS_shmat,        SYS_shmdt,         SYS_fstat,        SYS_newfstatat, SYS_getsockopt,
    SYS_pidfd_open,   SYS_pidfd_getfd,   SYS_ioctl,        SYS_fcntl,      SYS_read,
    SYS_close,        SYS_openat,        SYS_mlock2,       SYS_munmap,     SYS_pread64,
    SYS_faccessat,    SYS_prctl,         SYS_signalfd4,    SYS_lseek,      SYS_mremap,
    SYS_getrusage,
#ifdef SYS_readlink
    SYS_readlink,
#endif
};

struct trial {
    const struct sock_fprog *filter;
    uint32_t call;
    bool may_fail;
    int branches_left;
};

static bool is_harmless(const struct trial *trial, const struct sock_filter *verdict)
{
    uint32_t action = verdict->k & SECCOMP_RET_ACTION_FULL;
    return BPF_RVAL(verdict->code) == BPF_K &&
           (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG ||
            (action == SECCOMP_RET_ERRNO && trial->may_fail));
}

static bool jumps(const struct sock_filter *jump, uint32_t value)
{
    unsigned test = BPF_OP(jump->code);
    return test == BPF_JEQ   ? value == jump->k
           : test == BPF_JGT ? value > jump->k
           : test == BPF_JGE ? value >= jump->k
                             : (value & jump->k) != 0;
}

/* Only the call's number and the CPU are known. At any other test, both ways must be harmless. */
static bool is_spared(struct trial *trial, size_t start)
{
    uint32_t value = 0;
    bool is_known = false;
    for (size_t at = start; at < trial->filter->len; at++) {
        const struct sock_filter *step = &trial->filter->filter[at];
        if (BPF_CLASS(step->code) == BPF_RET)
            return is_harmless(trial, step);
        if (BPF_CLASS(step->code) != BPF_JMP) {
            bool loads_number = step->k == offsetof(struct seccomp_data, nr);
            is_known = step->code == (BPF_LD | BPF_W | BPF_ABS) &&
                       (loads_number || step->k == offsetof(struct seccomp_data, arch));
            value = loads_number ? trial->call : ARCH_IN_SECCOMP;
        } else if (BPF_OP(step->code) == BPF_JA) {
            at += step->k;
        } else if (is_known && BPF_SRC(step->code) == BPF_K) {
            at += jumps(step, value) ? step->jt : step->jf;
        } else if (trial->branches_left-- > 0 && is_spared(trial, at + 1 + step->jt)) {
            at += step->jf;
        } else {
            return false;
        }
    }
    return false;
}

bool filter_spares_sampler(const struct sock_fprog *filter)
{
    if (!own_pointer_is_readable(filter, sizeof *filter) ||
        !own_pointer_is_readable(filter->filter, filter->len * sizeof *filter->filter))
        return true;
    TABLE_EACH (call, must_work)
        if (!is_spared(&(struct trial){filter, *call, false, MOST_BRANCHES}, 0))
            return false;
    TABLE_EACH (call, may_fail)
        if (!is_spared(&(struct trial){filter, *call, true, MOST_BRANCHES}, 0))
            return false;
    return true;
}
