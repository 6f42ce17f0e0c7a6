/* fixed_work STEPS PERCENT: four functions do equal arithmetic, but `changed` does PERCENT of it.
 * The work is fixed and not the time, so the machine's noise shows as it does in a real code. */
#include "../programs/burn.h"

enum { STEP = 100000 };

static volatile double sink;

#define DEFINE_WORK(name, factor)         \
    static NOINLINE void name(long count) \
    {                                     \
        double value = sink;              \
        while (count--)                   \
            value = value * (factor) + 1; \
        sink = value;                     \
    }

DEFINE_WORK(first, 0.1)
DEFINE_WORK(second, 0.2)
DEFINE_WORK(third, 0.3)
DEFINE_WORK(changed, 0.4)

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    for (long steps = strtol(argv[1], NULL, 10); steps; steps--) {
        first(STEP);
        second(STEP);
        third(STEP);
        changed(STEP / 100 * strtol(argv[2], NULL, 10));
    }
    return 0;
}
