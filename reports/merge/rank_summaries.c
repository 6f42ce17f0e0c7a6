#include "reports/model/rank_summaries.h"

#include "reports/merge/rank_merge.h"

enum { MOST_ROWS = 16 };

static const double LEAST_ROW_SHARE = 0.005, LEAST_BUSY_SHARE = 0.2;

bool is_startup_name(const char *function)
{
    static const char *const names[] = {"MPI_Init", "MPI_Init_thread", "MPI_Finalize",
                                        "[outside the program]"};
    TABLE_EACH (name, names)
        if (strcmp(function, *name) == 0)
            return true;
    return false;
}

bool function_is_work(const struct function *function)
{
    return !function_is_mpi(function) && !is_startup_name(function->name) &&
           strcmp(function->name, WAITING_FOR_CORE_NAME) != 0;
}

static int compare_rows(const void *left, const void *right)
{
    const struct digest_row *a = left, *b = right;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds)
                                    : COMPARE(a->function, b->function);
}

static void add_wall_rows(const struct adding *adding, struct rank_digest *digest)
{
    struct digests *digests = &adding->model->digests;
    struct digest_times *times = &digest->times;
    const struct table *table = &adding->program->tables[CLOCK_WALL];
    digest->first_row = digests->rows.count;
    ARRAY_EACH (number, table->touched) {
        const struct row *row = &table->rows.items[*number];
        const struct function *function = model_function(adding->model, row->subject);
        float seconds = (float)row->rank_time;
        if (function_is_work(function))
            times->work += seconds;
        else if (!is_startup_name(function->name))
            *(function_is_mpi(function) ? &times->mpi : &times->queued) += seconds;
        times->in_openmp += function->group == GROUP_OMP ? seconds : 0;
        if (seconds >= LEAST_ROW_SHARE * times->wall && seconds > 0)
            *ARRAY_ADD(digests->rows) = (struct digest_row){row->subject, seconds};
    }
    size_t count = digests->rows.count - digest->first_row;
    if (count)
        qsort(&digests->rows.items[digest->first_row], count, sizeof(struct digest_row),
              compare_rows);
    digest->row_count = MIN(count, MOST_ROWS);
    digests->rows.count = digest->first_row + digest->row_count;
}

static void add_threads(const struct adding *adding, struct digest_times *times)
{
    const struct thread_use *end = adding->uses + adding->profile->threads.count;
    double busiest = 0, main_useful = 0;
    for (const struct thread_use *use = adding->uses; use < end; use++)
        busiest = MAX(busiest, use->all);
    for (const struct thread_use *use = adding->uses; use < end; use++) {
        unsigned flags = adding->profile->threads.items[use - adding->uses].flags;
        if (flags & THREAD_POOL)
            continue;
        main_useful = flags & THREAD_MAIN ? use->useful : main_useful;
        times->busy_threads += use->all > 0 && use->all >= LEAST_BUSY_SHARE * busiest ? 1 : 0;
        if (!use->is_in_team)
            continue;
        times->team_size++;
        times->team_busiest = MAX(times->team_busiest, (float)use->useful);
        times->team_mean += (float)use->useful;
    }
    times->in_openmp -= MAX(times->team_busiest - (float)main_useful, 0);
    times->team_mean /= MAX(times->team_size, 1);
}

void digests_add_rank(struct adding *adding)
{
    struct model *model = adding->model;
    struct digests *digests = &model->digests;
    const json_t *facts = adding->profile->facts;
    struct rank_digest digest = {
        .host = word_table_add(&digests->words, fact_text(facts, "host")),
        .affinity = word_table_add(&digests->words, fact_text(facts, "affinity")),
        .program = adding->program - model->programs.items,
        .times.wall =
            (float)(fact_number(facts, "wall_seconds") - fact_number(facts, "paused_seconds"))};
    add_wall_rows(adding, &digest);
    add_threads(adding, &digest.times);
    *ARRAY_ADD(digests->ranks) = digest;
}

void digests_free(struct digests *digests)
{
    free(digests->ranks.items);
    free(digests->rows.items);
    word_table_free(&digests->words);
}
