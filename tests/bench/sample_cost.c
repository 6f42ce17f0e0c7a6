/* sample_cost DEPTH SECONDS [HZ]: spins DEPTH frames down, reading the clock. Each jump of the
 * clock is time that was taken from the program. Prints its CPU seconds, the median jump, the sum
 * of all, and that of those too short to be another process's turn. With HZ, it has a perf event
 * send an empty signal handler that many signals a second. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../programs/burn.h"

enum { LIBC_FRAMES = 6 };

/* Short gaps are counted by their length. */
enum { BINS = 5000 };
static const double BIN_SECONDS = 20e-9;

static double all_gaps, short_gaps;
static long gap_counts[BINS], gap_count;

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
        double now = seconds_on(CLOCK_MONOTONIC), gap = now - last > 1e-6 ? now - last : 0;
        all_gaps += gap;
        short_gaps += gap < 500e-6 ? gap : 0;
        if (gap > 0 && gap < BINS * BIN_SECONDS) {
            gap_counts[(int)(gap / BIN_SECONDS)]++;
            gap_count++;
        }
        last = now;
    }
}

static double median_gap(void)
{
    int bin = 0;
    for (long left = gap_count / 2; (left -= gap_counts[bin]) > 0;)
        bin++;
    return (bin + 0.5) * BIN_SECONDS;
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 2);
    if (argc > 3)
        signal_myself(strtol(argv[3], NULL, 10));
    descend(strtol(argv[1], NULL, 10) - LIBC_FRAMES, strtod(argv[2], NULL));
    printf("%f %.9f %f %f\n", seconds_on(CLOCK_PROCESS_CPUTIME_ID), median_gap(), all_gaps,
           short_gaps);
    return 0;
}
