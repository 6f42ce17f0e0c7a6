/* make-ranks FROM TO RANKS [SLOW_HOST]: an experiment of any size from the ranks of a real one.
 * Every count is drawn afresh with its sampling noise. Each host has 64 ranks, and on the one with
 * the number SLOW_HOST all work takes half as long again. */
#include <math.h>
#include <sys/stat.h>

#include "format/folder.h"
#include "format/profile.h"

enum { RANKS_PER_HOST = 64 };

static double draw_poisson(double mean)
{
    if (mean > 100)
        return round(
            MAX(mean + sqrt(-2 * mean * log(1 - drand48())) * cos(2 * M_PI * drand48()), 0));
    double count = 0, left = mean + log(1 - drand48());
    for (; left > 0; count++)
        left += log(1 - drand48());
    return count;
}

static bool write_rank(const struct profile *real, const char *folder, unsigned rank,
                       unsigned ranks, double slowness)
{
    struct profile made = *real;
    made.cells.items = NULL;
    made.cells.count = made.cells.capacity = 0;
    made.epochs.weights.items = NULL;
    made.epochs.weights.count = made.epochs.weights.capacity = 0;
    size_t next_part = 0;
    double wall_ns = 0;
    ARRAY_EACH (cell, real->cells) {
        struct profile_cell drawn = *cell;
        if (cell->samples && cell->metric != METRIC_OFF_CPU) {
            drawn.samples = (uint64_t)draw_poisson((double)cell->samples * slowness);
            drawn.weight = cell->weight / cell->samples * drawn.samples;
        }
        /* The file keeps only the proportions among a cell's epochs, so they need no scaling. */
        for (; next_part < real->epochs.weights.count; next_part++) {
            struct epoch_weight part = real->epochs.weights.items[next_part];
            if (&real->cells.items[part.cell] != cell)
                break;
            part.cell = made.cells.count;
            if (drawn.weight)
                *ARRAY_ADD(made.epochs.weights) = part;
        }
        if (drawn.weight)
            *ARRAY_ADD(made.cells) = drawn;
        if ((real->threads.items[cell->thread].flags & THREAD_MAIN) &&
            cell->metric < METRIC_FIRST_COUNTER)
            wall_ns += (double)drawn.weight;
    }
    AUTO_FREE char *host = formatted("node%04u", rank / RANKS_PER_HOST);
    json_object_update_new(made.facts,
                           json_pack("{si si ss sf so}", "rank", rank, "ranks", ranks, "host", host,
                                     "wall_seconds", wall_ns / 1e9, "affinity",
                                     json_sprintf("%u", rank % RANKS_PER_HOST)));
    AUTO_BYTES struct bytes file = profile_encode(&made);
    AUTO_FREE char *path = folder_rank_path(folder, rank);
    free(made.cells.items);
    free(made.epochs.weights.items);
    return file_publish(path, &file, PUBLISH_REPLACE);
}

static bool link_into(const char *from, const char *to, const char *name)
{
    AUTO_FREE char *source = concat(from, "/", name, NULL);
    AUTO_FREE char *target = realpath(source, NULL);
    AUTO_FREE char *path = concat(to, "/", name, NULL);
    return !target || symlink(target, path) == 0;
}

int main(int argc, char **argv)
{
    static ARRAY(struct profile) real;
    unsigned ranks = argc > 3 ? strtoul(argv[3], NULL, 10) : 0;
    long slow_host = argc > 4 ? strtol(argv[4], NULL, 10) : -1;
    for (bool has_more = ranks; has_more;) {
        AUTO_FREE char *path = folder_rank_path(argv[1], real.count);
        AUTO_BYTES struct bytes file = {0};
        has_more = file_read(path, &file) && !profile_decode(&file, ARRAY_ADD(real)) &&
                   !profile_decode_epochs(&file, &real.items[real.count - 1]);
    }
    if (!real.count) {
        fputs("usage: make-ranks EXPERIMENT NEW_FOLDER RANKS [SLOW_HOST]\n", stderr);
        return 2;
    }
    srand48(ranks);
    bool is_written = mkdir(argv[2], 0777) == 0 && link_into(argv[1], argv[2], "modules");
    for (unsigned rank = 0; is_written && rank < ranks; rank++)
        is_written = write_rank(&real.items[rank % real.count], argv[2], rank, ranks,
                                rank / RANKS_PER_HOST == slow_host ? 1.5 : 1);
    if (!is_written)
        perror(argv[2]);
    return !is_written;
}
