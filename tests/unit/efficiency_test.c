/* The POP efficiencies and the split of time, on made-up ranks with a known answer. */
#include <math.h>

#include "reports/analysis/limit.h"
#include "reports/model/hosts.h"
#include "tests/unit/made_up_ranks.h"
#include "tests/unit/suites.h"

static const double SAMPLE_SECONDS = 0.004, TOLERANCE = 0.03;

static void assert_share(double got, double expected, double tolerance)
{
    ck_assert_msg(isnan(expected) ? isnan(got) : fabs(got - expected) <= tolerance, "%f is not %f",
                  got, expected);
}

/* The share of the run for which a rank works, by its place among the ranks from 0 to 1. */
static double all_alike(double place)
{
    return 0.6 + 0 * place;
}

static double two_kinds(double place)
{
    return place < 0.5 ? 0.8 : 0.3;
}

static double one_late(double place)
{
    return place == 0 ? 0.9 : 0.6;
}

static double rising(double place)
{
    return 1 - place / 2;
}

static double (*const shapes[])(double) = {all_alike, two_kinds, one_late, rising};

static double sampled_share(double share, int samples)
{
    int hits = 0;
    for (int i = 0; i < samples; i++)
        hits += drand48() < share;
    return (double)hits / samples;
}

/* Work in brief pieces is sampled with all the noise, and work in long ones with none. */
START_TEST(noise_does_not_pass_for_imbalance)
{
    static const size_t sizes[] = {2, 16, 300, 10000};
    enum { LENGTH = 6 };
    double (*shape)(double) = shapes[_i];
    srand48(_i);
    for (int is_noisy = 0; is_noisy < 2; is_noisy++)
        TABLE_EACH (ranks, sizes) {
            struct efficiency_sums sums = {0};
            double mean = 0;
            for (size_t rank = 0; rank < *ranks; rank++) {
                double share = shape((double)rank / (double)*ranks);
                mean += share / (double)*ranks;
                share = is_noisy ? sampled_share(share, (int)(LENGTH / SAMPLE_SECONDS)) : share;
                efficiency_add_rank(&sums,
                                    (struct rank_use){LENGTH, LENGTH * share, .uses_mpi = true});
            }
            struct efficiency got = efficiency_of(&sums, *ranks, SAMPLE_SECONDS);
            assert_share(got.load_balance, mean / shape(0), TOLERANCE);
            assert_share(got.communication, shape(0), TOLERANCE);
            assert_share(got.parallel, mean, TOLERANCE);
            /* Without the correction, this would fail. */
            if (is_noisy && shape == all_alike && *ranks == 10000)
                ck_assert(sums.useful / (double)*ranks / sums.most_useful < 1 - 2 * TOLERANCE);
            efficiency_sums_free(&sums);
        }
}
END_TEST

struct made_up_time {
    unsigned rank, thread;
    const char *stack; /* one that ends in "queued" waits for a core there */
    double seconds;
    bool is_blocked;
};

static const struct run {
    const char *limit;
    const char *words;
    struct efficiency efficiency;
    struct made_up_time times[8];
    double mpi_start, mpi_end;
} runs[] = {
    {"computing",
     "computing (90% of the run), led by solve (90%)",
     {NAN, NAN, NAN, NAN},
     .times = {{0, 0, "solve", .seconds = 9}, {0, 0, "save _IO_puts", .seconds = 1}}},
    {"io",
     "I/O (40% of the run), led by _IO_puts",
     {NAN, NAN, NAN, NAN},
     .times = {{0, 0, "solve", .seconds = 6}, {0, 0, "save _IO_puts", 4, .is_blocked = true}}},
    {"blocked",
     "other waits (70% of the run), led by nap",
     {NAN, NAN, NAN, NAN},
     .times = {{0, 0, "solve", .seconds = 3}, {0, 0, "nap", 7, .is_blocked = true}}},
    {"load_balance",
     "(33% of the run); solve has",
     {2. / 3, 2. / 3, 1, NAN},
     .times = {{0, 0, "solve", .seconds = 3.6},
               {1, 0, "solve", .seconds = 1.2},
               {1, 0, "MPI_Barrier", .seconds = 2.4}}},
    {"communication",
     "led by MPI_Barrier",
     {2. / 3, 1, 2. / 3, NAN},
     .times = {{0, 0, "solve", .seconds = 2.4},
               {0, 0, "MPI_Barrier", .seconds = 1.2},
               {1, 0, "solve", .seconds = 2.4},
               {1, 0, "MPI_Barrier", .seconds = 1.2}}},
    /* A rank that is done early waits in MPI_Finalize. */
    {"load_balance",
     "load imbalance",
     {2. / 3, 2. / 3, 1, NAN},
     .times = {{0, 0, "solve", .seconds = 3.5},
               {0, 0, "solve MPI_File_write", .seconds = 0.1},
               {1, 0, "solve", .seconds = 1.2},
               {1, 0, "MPI_Finalize", .seconds = 2.4}},
     .mpi_start = 1e-9,
     .mpi_end = 3.6},
    /* What comes before MPI_Init and after MPI_Finalize does not count. */
    {"computing",
     "led by prepare",
     {0.5, 1, 0.5, NAN},
     .times = {{0, 0, "prepare", .seconds = 5},
               {0, 0, "MPI_Init", .seconds = 1},
               {0, 0, "solve", .seconds = 1},
               {0, 0, "MPI_Bcast", .seconds = 1},
               {0, 0, "tidy", .seconds = 2}},
     .mpi_start = 6,
     .mpi_end = 8},
    /* A wait for a core belongs to what it interrupted, and else to all in proportion. */
    {"waiting_for_core",
     "(60% of the run); solve has",
     {0.75, 1, 0.75, NAN},
     .times = {{0, 0, "solve", .seconds = 3},
               {0, 0, "solve queued", .seconds = 3},
               {0, 0, "MPI_Wait", .seconds = 1},
               {0, 0, "MPI_Wait queued", .seconds = 1},
               {0, 0, "queued", .seconds = 2}}},
    /* The second worker never ran, and thread 3 is none of the team. */
    {"openmp",
     "idle OpenMP threads (60% of the run)",
     {0.4, NAN, NAN, 0.4},
     .times = {{0, 0, "solve", .seconds = 10},
               {0, 1, "solve", .seconds = 2},
               {0, 1, "gomp_barrier_wait", .seconds = 8},
               {0, 2, "gomp_barrier_wait", 10, .is_blocked = true},
               {0, 3, "watch", .seconds = 10}}},
    /* The main thread waits for a worker that has no core. */
    {"waiting_for_core",
     "(50% of the run)",
     {0.75, NAN, NAN, 0.75},
     .times = {{0, 0, "solve", .seconds = 5},
               {0, 0, "solve GOMP_barrier", .seconds = 5},
               {0, 1, "solve", .seconds = 5},
               {0, 1, "solve queued", .seconds = 5},
               {0, 1, "gomp_barrier_wait", .seconds = 0.001}}},
};

static void add_time(struct profile *profile, const struct made_up_time *time)
{
    bool is_queued = strstr(time->stack, "queued");
    uint32_t metric = !is_queued && !time->is_blocked ? METRIC_USER
                      : time->thread                  ? profile->metrics.count - 1
                                                      : METRIC_OFF_CPU;
    made_up_cell(profile, time->stack, time->thread, metric, time->seconds * 1e9);
    struct profile_node *leaf = &profile->nodes.items[profile->nodes.count - 1];
    leaf->address = is_queued ? MARKER_WAITING_FOR_CORE : leaf->address;
    leaf->parent = strcmp(time->stack, "queued") == 0 ? 0 : leaf->parent;
    double wall = fact_number(profile->facts, "wall_seconds") + (time->thread ? 0 : time->seconds);
    json_object_set_new(profile->facts, "wall_seconds", json_real(wall));
}

static struct model model_of_run(const struct run *run, struct selection selection)
{
    struct profile ranks[2];
    unsigned count = 0;
    TABLE_EACH (time, run->times) {
        if (time->stack && time->rank == count) {
            ranks[count++] = made_up_rank();
            profile_add_metric(&ranks[time->rank],
                               (struct metric_description){WAITING_METRIC_NAME, "waits", UNIT_NS,
                                                           SCOPE_STACKS, MERGE_SUM});
        }
        if (time->stack)
            add_time(&ranks[time->rank], time);
    }
    for (unsigned rank = 0; run->mpi_start > 0 && rank < count; rank++)
        json_object_update_new(
            ranks[rank].facts,
            json_pack("{sf sf}", MPI_START_FACT, run->mpi_start, MPI_END_FACT, run->mpi_end));
    return model_of_ranks(ranks, count, selection);
}

START_TEST(a_run_has_its_known_efficiency_and_limit)
{
    static char *nothing[] = {"nothing"};
    const struct run *run = &runs[_i];
    const struct selection selections[] = {
        {.by_line = false}, {.keeps_leaves = true}, {.functions = {nothing, 1, 1}}};
    TABLE_EACH (selection, selections) {
        struct model model = model_of_run(run, *selection);
        struct efficiency got = model_efficiency(&model, 0);
        assert_share(got.parallel, run->efficiency.parallel, 0.01);
        assert_share(got.load_balance, run->efficiency.load_balance, 0.01);
        assert_share(got.communication, run->efficiency.communication, 0.01);
        assert_share(got.openmp, run->efficiency.openmp, 0.01);
        struct limit limit = limit_of(&model);
        ck_assert_msg(strcmp(limit.kind, run->limit) == 0 &&
                          (selection > selections || strstr(limit.text, run->words)),
                      "%s", limit.text);
        double seconds = 0;
        TABLE_EACH (activity, model.activities)
            seconds += activity->sum;
        ck_assert_double_eq_tol(seconds, model.overview.wall.sum, 1e-6);
        free(limit.text);
        model_free(&model);
    }
}
END_TEST

/* The first two share a host, and the next two have a control group each. */
START_TEST(ranks_under_one_limit_add_their_memory)
{
    static const struct {
        const char *host, *cgroup;
        uint64_t peak, limit;
    } given[] = {{"a", "", 30, 100}, {"a", "", 40, 100}, {"b", "/0", 30, 50}, {"b", "/1", 30, 50}};
    struct profile ranks[COUNT_OF(given)];
    TABLE_EACH (row, given) {
        struct profile *rank = &ranks[row - given];
        *rank = made_up_rank();
        json_object_update_new(
            rank->facts, json_pack("{ss ss}", "host", row->host, "memory_cgroup", row->cgroup));
        struct metric_description scalar = {PEAK_MEMORY_NAME, "", UNIT_BYTES, SCOPE_RANK,
                                            MERGE_MAX};
        profile_add_metric(rank, scalar)->value = row->peak;
        scalar.name = NODE_MEMORY_NAME;
        profile_add_metric(rank, scalar)->value = row->limit;
    }
    struct model model = model_of_ranks(ranks, COUNT_OF(ranks), (struct selection){0});
    struct memory_pool pool = fullest_memory_pool(&model);
    ck_assert(strcmp(pool.host, "a") == 0 && pool.peak_bytes == 70 && pool.limit_bytes == 100);
    model_free(&model);
}
END_TEST

TEST_GROUP(efficiency)
{
    ADD_FOR_EACH(tests, noise_does_not_pass_for_imbalance, shapes);
    ADD_FOR_EACH(tests, a_run_has_its_known_efficiency_and_limit, runs);
    tcase_add_test(tests, ranks_under_one_limit_add_their_memory);
}
