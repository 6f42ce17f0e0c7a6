/* Time off the CPU, time in the kernel, and page faults, each in a function of its own. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../burn.h"

DEFINE_BURNER(computing)

static NOINLINE void sleeping(double seconds)
{
    REQUIRE(usleep((useconds_t)(seconds * 1e6)) == 0);
}

static NOINLINE void reading(double seconds)
{
    static char buffer[1 << 20];
    int fd = open("/dev/zero", O_RDONLY);
    for (double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < until;)
        REQUIRE(read(fd, buffer, sizeof buffer) == sizeof buffer);
    close(fd);
}

static void thirds(char **arguments)
{
    TIMED("computing")
    computing(0.6);
    TIMED("sleeping")
    sleeping(0.6);
    TIMED("reading")
    reading(0.6);
}

/* Brief system calls after a long calm. Prints their time. */
static void interspersed(char **arguments)
{
    double in_calls = 0;
    computing(1);
    for (int i = 0; i < 400; i++) {
        /* Equal steps could match the clock's period, for as long as the recorder leaves that. */
        computing(0.0033 * (0.5 + drand48()));
        in_calls -= seconds_on(CLOCK_THREAD_CPUTIME_ID);
        reading(strtod(arguments[2], NULL));
        in_calls += seconds_on(CLOCK_THREAD_CPUTIME_ID);
    }
    printf("%f\n", in_calls);
}

static inline __attribute__((always_inline)) volatile char *fresh_pages(long count)
{
    char *pages =
        mmap(NULL, count * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, count * 4096, MADV_NOHUGEPAGE);
    return pages;
}

static NOINLINE void touch_many(void)
{
    volatile char *pages = fresh_pages(50000);
    for (long page = 0; page < 50000; page++)
        pages[page * 4096] = 1;
}

static NOINLINE void touch_few(void)
{
    volatile char *pages = fresh_pages(20000);
    for (long page = 0; page < 20000; page++)
        pages[page * 4096] = 2;
}

static void faults(char **arguments)
{
    touch_many();
    computing(0.3);
    touch_few();
}

RUN_CASES(CASE(thirds), CASE(interspersed), CASE(faults))
