#include "base/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <time.h>

#include "base/support.h"
#include "base/text.h"
#include "base/units.h"

ssize_t proc_read(char *buffer, size_t size, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    AUTO_FREE char *path = vformatted(path_format, arguments);
    va_end(arguments);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, buffer, size - 1);
    buffer[MAX(length, 0)] = '\0';
    return length;
}

long long proc_number(const char *path, long long otherwise)
{
    char text[32];
    return proc_read(text, sizeof text, "%s", path) > 0 ? strtoll(text, NULL, 10) : otherwise;
}

bool proc_is_own(void)
{
    static int answer = -1;
    char self[32] = "";
    if (answer < 0)
        answer =
            readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
    return answer;
}

static const char *field(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : "";
}

bool proc_task_status(pid_t pid, struct task_status *status)
{
    char text[8192];
    if (proc_read(text, sizeof text, "/proc/%d/status", pid) <= 0)
        return false;
    *status = (struct task_status){
        .state = *field(text, "\nState:\t"),
        .parent = (pid_t)strtol(field(text, "\nPPid:"), NULL, 10),
        .threads = (int)strtol(field(text, "\nThreads:"), NULL, 10),
        .voluntary_switches = strtoll(field(text, "\nvoluntary_ctxt_switches:"), NULL, 10),
        .involuntary_switches = strtoll(field(text, "\nnonvoluntary_ctxt_switches:"), NULL, 10),
        .peak_memory_bytes = 1024 * strtoll(field(text, "\nVmHWM:"), NULL, 10),
    };
    const char *cores = field(text, "\nCpus_allowed_list:\t");
    memcpy(status->affinity, cores, MIN(strcspn(cores, "\n"), sizeof status->affinity - 1));
    return true;
}

/* Our own are all close-on-exec, which no inherited one can be. */
void close_inherited_descriptors(int lowest)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    long long fd;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (text_to_number(entry->d_name, lowest, INT32_MAX, &fd) && fcntl((int)fd, F_GETFD) == 0)
            close((int)fd);
    closedir(folder);
}

int64_t process_cpu_ns(pid_t pid)
{
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
        return -1;
    return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

int64_t task_cpu_ns(pid_t pid, pid_t tid)
{
    char text[128];
    return proc_read(text, sizeof text, "/proc/%d/task/%d/schedstat", pid, tid) > 0
               ? strtoll(text, NULL, 10)
               : -1;
}

/* 0 if there is no such process. */
static uint64_t stat_field(pid_t pid, int number)
{
    /* Field 2 is a name in brackets that may have spaces. */
    char text[1024];
    proc_read(text, sizeof text, "/proc/%d/stat", pid);
    const char *at = strrchr(text, ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

uintptr_t process_first_sp(pid_t pid)
{
    return stat_field(pid, 28);
}

int64_t process_start_ns(pid_t pid)
{
    struct timespec since_boot, awake;
    clock_gettime(CLOCK_BOOTTIME, &since_boot);
    clock_gettime(CLOCK_MONOTONIC, &awake);
    int64_t asleep_ns =
        (since_boot.tv_sec - awake.tv_sec) * NS_PER_SECOND + since_boot.tv_nsec - awake.tv_nsec;
    int64_t ticks = (int64_t)stat_field(pid, 22);
    return ticks ? ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK)) - asleep_ns : 0;
}
