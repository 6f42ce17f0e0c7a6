/* sample_cost DEPTH SECONDS [HZ]: spins DEPTH frames down, reading the clock. Each jump of the
 * clock is time that was taken from the program. Prints their number, and in ns their median and
 * the sum of those too short to be another process's turn. With HZ, it has a perf event send an
 * empty signal handler that many signals a second. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../programs/burn.h"

enum { MOST_GAPS = 1 << 18, LIBC_FRAMES = 6 };

static double gaps[MOST_GAPS];
static size_t gap_count;

static void do_nothing(int number)
{
    (void)number;
}

static void signal_myself(long frequency)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = 1000000000 / frequency,
                                    .exclude_kernel = 1};
    signal(SIGPROF, do_nothing);
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    REQUIRE(fd >= 0 && fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()}) == 0 &&
            fcntl(fd, F_SETSIG, SIGPROF) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0);
}

static NOINLINE void descend(long depth, double seconds)
{
    if (depth > 0) {
        descend(depth - 1, seconds);
        KEEP_FRAME();
        return;
    }
    for (double last = seconds_on(CLOCK_MONOTONIC), end = last + seconds; last < end;) {
        double now = seconds_on(CLOCK_MONOTONIC);
        if (now - last > 1e-6 && gap_count < MOST_GAPS)
            gaps[gap_count++] = now - last;
        last = now;
    }
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 2);
    if (argc > 3)
        signal_myself(strtol(argv[3], NULL, 10));
    descend(strtol(argv[1], NULL, 10) - LIBC_FRAMES, strtod(argv[2], NULL));
    qsort(gaps, gap_count, sizeof gaps[0], compare);
    double sum = 0;
    for (size_t i = 0; i < gap_count && gaps[i] < 500e-6; i++)
        sum += gaps[i];
    printf("%zu %.0f %.0f\n", gap_count, 1e9 * gaps[gap_count / 2], 1e9 * sum);
    return 0;
}
