/* long_run SECONDS [kernel]: takes turns at random between a major and a minor function, and with
 * "kernel" one that is all system calls. A third function has the last tenth of the run to itself.
 * Prints the CPU seconds of each. */
#include <fcntl.h>
#include <unistd.h>

#include "../burn.h"

DEFINE_BURNER(major)
DEFINE_BURNER(minor)
DEFINE_BURNER(last_tenth)

static NOINLINE void in_kernel(double seconds)
{
    static char block[1 << 18];
    int fd = open("/dev/zero", O_RDONLY);
    for (double until = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < until;)
        for (int i = 0; i < 16; i++)
            REQUIRE(read(fd, block, sizeof block) > 0);
    close(fd);
}

int main(int argc, char **argv)
{
    struct {
        const char *name;
        void (*run)(double seconds);
        double seconds;
    } parts[] = {{"major", major, 0},
                 {"minor", minor, 0},
                 {"in_kernel", in_kernel, 0},
                 {"last_tenth", last_tenth, 0}};
    REQUIRE(argc > 1);
    double length = strtod(argv[1], NULL);
    for (double now = 0; now < length;) {
        long luck = lrand48() % 9;
        int part = now > 0.9 * length ? 3 : luck == 0 ? 1 : luck < 3 && argc > 2 ? 2 : 0;
        parts[part].run(0.001 + 0.004 * drand48());
        parts[part].seconds -= now;
        parts[part].seconds += now = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    }
    for (size_t i = 0; i < sizeof parts / sizeof parts[0]; i++)
        printf("%s %f\n", parts[i].name, parts[i].seconds);
    return 0;
}
