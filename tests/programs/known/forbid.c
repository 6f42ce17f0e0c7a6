/* forbid CALL PROGRAM...: runs the program with one system call refused, as a container would. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../burn.h"

int main(int argc, char **argv)
{
    REQUIRE(argc > 2);
    unsigned call = strcmp(argv[1], "perf_event_open") == 0    ? SYS_perf_event_open
                    : strcmp(argv[1], "process_vm_readv") == 0 ? SYS_process_vm_readv
                                                               : SYS_shmget;
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}) == 0);
    execvp(argv[2], argv + 2);
    return 127;
}
