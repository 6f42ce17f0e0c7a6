/* prompt_overflows COMMAND...
 * QEMU delivers the cycle counter's overflow only with the next other interrupt. This keeps a fast
 * timer going while the command runs. It excludes every mode, so the kernel never throttles it. */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../programs/burn.h"

enum { INTERVAL_NS = 100000 };

int main(int argc, char **argv)
{
    struct perf_event_attr timer = {.size = sizeof timer,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = INTERVAL_NS,
                                    .exclude_user = 1,
                                    .exclude_kernel = 1};
    REQUIRE(argc > 1);
    REQUIRE(syscall(SYS_perf_event_open, &timer, -1, 0, -1, PERF_FLAG_FD_CLOEXEC) >= 0);
    if (fork() == 0)
        _exit(execvp(argv[1], argv + 1));
    int status;
    REQUIRE(wait(&status) > 0 && WIFEXITED(status));
    return WEXITSTATUS(status);
}
