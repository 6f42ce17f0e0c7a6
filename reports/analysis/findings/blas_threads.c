/* BLAS libraries that start a thread for each core, in each of the processes that share those. */
#include <math.h>

#include "base/libraries.h"
#include "reports/analysis/caveats.h"
#include "reports/analysis/findings/inquiry.h"

static const double LEAST_SHARE = 0.1;

/* The ranks of one host that may run on the same cores. */
struct blas_crowd {
    const struct rank_summary *slowest; /* whose BLAS threads waited longest for a core */
    double threads, workers;
    rank_set ranks;
};

/* OMP_NUM_THREADS counts only where the library's own variable is not set. */
static const char *variables_for(const struct catalog *catalog)
{
    static const struct {
        const char *libraries, *variables;
    } known[] = {{MKL_LIBRARIES, "MKL_NUM_THREADS"},
                 {OPENBLAS_LIBRARIES, "OPENBLAS_NUM_THREADS and OMP_NUM_THREADS"},
                 {BLIS_LIBRARIES, "BLIS_NUM_THREADS"}};
    TABLE_EACH (entry, known)
        ARRAY_EACH (module, catalog->modules)
            if (library_is((*module)->name, entry->libraries))
                return entry->variables;
    return "OMP_NUM_THREADS";
}

static double cores_of(const struct model *model, const struct blas_crowd *crowd)
{
    return (double)core_count(model->summaries.words.words.items[crowd->slowest->affinity]);
}

static void describe(struct inquiry *inquiry, const struct blas_crowd *crowd)
{
    const struct model *model = inquiry->model;
    const struct summary_times *times = &crowd->slowest->times;
    double queued = times->contention.blas_queued, cores = cores_of(model, crowd);
    /* The main thread of a pool of processes only waits for them, which counts as its work. */
    (times->queued >= queued / 2 ? claim_waiting : claim_work)(inquiry, queued);
    double seconds = inquiry->without_cores = claims_settle(inquiry, LEAST_SHARE);
    if (seconds <= 0)
        return;
    char *const *words = model->summaries.words.words.items;
    AUTO_FREE char *ranks = ranks_phrase(&crowd->ranks);
    inquiry_add(inquiry, "blas_threads", seconds,
                "Too many BLAS threads: on %s, %.0f of them in %s share %.0f core%s (%s), and each "
                "waits %.2f s for a turn; setting %s to %.0f",
                words[crowd->slowest->host], crowd->threads, ranks, cores, plural(cores),
                words[crowd->slowest->affinity], queued, variables_for(&model->catalog),
                MAX(floor(cores / MAX(crowd->threads - crowd->workers, 1)), 1));
    inquiry->findings.items[inquiry->findings.count - 1].comes_first = true;
}

void find_blas_threads(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    ARRAY(struct blas_crowd) crowds = {0};
    struct map numbers = {0};
    ARRAY_EACH (summary, model->summaries.ranks) {
        const struct contention *own = &summary->times.contention;
        if (own->blas_threads == 0)
            continue;
        uint32_t *number = map_at(&numbers, summary->host, summary->affinity);
        struct blas_crowd *crowd = ARRAY_NUMBERED(crowds, number, .slowest = summary);
        crowd->threads += own->blas_threads;
        crowd->workers += own->blas_workers;
        if (own->blas_queued > crowd->slowest->times.contention.blas_queued)
            crowd->slowest = summary;
        rank_set_append(&crowd->ranks,
                        model->overview.ranks.items[summary - model->summaries.ranks.items]);
    }
    const struct blas_crowd *worst = NULL;
    ARRAY_EACH (crowd, crowds)
        if (crowd->workers > 0 && crowd->threads > cores_of(model, crowd) &&
            (!worst || crowd->slowest->times.contention.blas_queued >
                           worst->slowest->times.contention.blas_queued))
            worst = crowd;
    if (worst)
        describe(inquiry, worst);
    ARRAY_EACH (crowd, crowds)
        free(crowd->ranks.items);
    free(crowds.items);
    map_free(&numbers);
}
