#include "launcher/output/save_schedule.h"

#include "base/table.h"

/* A job's ranks together save no more often than this many times a second. */
enum { SAVES_PER_SECOND = 500, SHORTEST_SECONDS = 2, LONGEST_SECONDS = 300 };

int64_t save_interval_ns(int64_t elapsed_ns, unsigned ranks, double luck)
{
    double seconds = MAX((double)elapsed_ns / 2e9, SHORTEST_SECONDS);
    seconds = MIN(MAX(seconds, (double)ranks / SAVES_PER_SECOND), LONGEST_SECONDS);
    /* Always less than the promised interval, since writing takes time too. */
    return (int64_t)(seconds * (0.5 + 0.35 * luck) * 1e9);
}

int64_t common_save_ns(int64_t start_ns, int64_t now_ns, unsigned ranks, double luck)
{
    int64_t at_ns = start_ns;
    while (at_ns <= now_ns)
        at_ns += save_interval_ns(at_ns - start_ns, ranks, luck);
    return at_ns;
}
