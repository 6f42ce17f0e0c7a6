/* Computes, sleeps, and computes with 64 MB more. It prints the date at which each phase begins.
 * With an argument, it then waits to be killed. */
#include <sys/mman.h>
#include <unistd.h>

#include "../burn.h"

enum { BYTES = 64 << 20 };

DEFINE_BURNER(early_work)
DEFINE_BURNER(late_work)

static void print_date(void)
{
    printf("%f\n", seconds_on(CLOCK_REALTIME));
    fflush(stdout);
}

int main(int argc, char **argv)
{
    print_date();
    early_work(0.3);
    print_date();
    usleep(400000);
    print_date();
    REQUIRE(mmap(NULL, BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) !=
            MAP_FAILED);
    late_work(0.3);
    print_date();
    return argc > 1 && pause();
}
