/* Findings on made-up runs, so that no quiet machine is needed. */
#include <math.h>

#include "reports/analysis/findings/inquiry.h"
#include "tests/unit/suites.h"

enum { RANKS = 4, MOST_RANKS = 16, FREQUENCY = 250, RANDOM_RUNS = 2000 };

struct made_up_calls {
    enum call_group group;
    double calls, bytes_each, seconds;
    bool is_mpi_io;
};

struct made_up_run {
    float wall;
    unsigned rank_count;
    const char *affinity;
    struct made_up_rank {
        const char *host;
        struct summary_times times;
        double serial_seconds;
        struct made_up_calls calls[2];
    } ranks[MOST_RANKS];
};

/* Runs of ten seconds. */
static const struct scenario {
    const char *kind; /* of the one finding; or NULL for none */
    double seconds;
    const char *words;
    struct summary_times usual;
    struct summary_times last; /* of the last `late_ranks`, which have a host of their own */
    unsigned late_ranks;
    const char *affinity;
    double serial_seconds;
    struct made_up_calls each_rank, each_late_rank;
} scenarios[] = {
    {NULL, .usual = {.work = 9, .mpi = 1}},
    {"imbalance", 3, "rank 3 on late works for 10.00 s against the others' 6.00 s",
     .usual = {.work = 6, .mpi = 4}, .last = {.work = 10}, .late_ranks = 1},
    {NULL, .usual = {.work = 9.4F, .mpi = 0.6F}, .last = {.work = 10}, .late_ranks = 1},
    {"slow_host", 2, "ranks 2-3, all on late", .usual = {.work = 6, .mpi = 4}, .last = {.work = 10},
     .late_ranks = 2},
    {"mpi_wait", 5, "5.00 s in MPI, most in MPI_Send", .usual = {.work = 5, .mpi = 5}},
    {NULL, .usual = {.work = 4.6F, .mpi = 3.6F, .queued = 1.8F}},
    {"tiny_messages", 3, "4,000,000 calls move 8 bytes", .usual = {.work = 7, .mpi = 3},
     .each_rank = {CALLS_MPI, 1e6, 8, .seconds = 3}},
    {"mpi_wait", 3, "MPI_Send", .usual = {.work = 7, .mpi = 3},
     .each_rank = {CALLS_MPI, 2000, 8, .seconds = 3}},
    {"tiny_io", 2, "tiny writes", .usual = {.work = 10},
     .each_rank = {CALLS_IO, 1e6, 8, .seconds = 2}},
    {NULL, .usual = {.work = 10}, .each_rank = {CALLS_IO, 1e6, 4096, .seconds = 2}},
    {NULL, .usual = {.work = 10}, .each_rank = {CALLS_IO, 1e6, 8, .seconds = 0.9}},
    {"idle_threads", 4, "works alone for 8.00 s, most of it in solve",
     .usual = {.work = 10, .team_size = 2, .team_busiest = 10, .team_mean = 6},
     .serial_seconds = 8},
    {"idle_threads", 4.5, "the busiest works for 10.00 s",
     .usual = {.work = 10, .team_size = 2, .team_busiest = 10, .team_mean = 5.5F}},
    {"idle_threads", 4, "the main one waits 4.00 s",
     .usual = {.work = 10, .team_size = 2, .team_busiest = 6, .team_mean = 6, .in_openmp = 4}},
    {NULL, .usual = {.work = 10, .team_size = 2, .team_busiest = 10, .team_mean = 9}},
    {"shared_cores", 5, "4 busy threads of ranks 0-3 share 2 cores",
     .usual = {.work = 5, .queued = 5, .busy_threads = 1}, .affinity = "0-1"},
    {"taken_cores", 5, "no core for 5.00 s", .usual = {.work = 5, .queued = 5, .busy_threads = 1},
     .affinity = "0-3"},
    /* The others' wait for the rank that lacks a core is neither imbalance nor MPI's fault. */
    {"taken_cores", 5, "on late, a main thread of rank 3", .usual = {.work = 5, .mpi = 5},
     .last = {.work = 5, .queued = 5}, .late_ranks = 1},
    {"taken_cores", 5, "on late, a thread of rank 3", .usual = {.work = 5, .mpi = 5},
     .last = {.work = 10, .held_up = 5}, .late_ranks = 1},
    /* Nor is the wait for a worker that lacks one OpenMP's. */
    {"taken_cores", 5, "a thread of ranks 0-3",
     .usual = {.work = 10,
               .held_up = 5,
               .team_size = 2,
               .team_busiest = 5,
               .team_mean = 5,
               .in_openmp = 5}},
    /* A rank that would only wait for the others loses nothing. */
    {"slow_host", 1.25, "ranks 0-2", .usual = {.work = 10}, .last = {.work = 5, .queued = 5},
     .late_ranks = 1},
    /* Just under and just over each threshold. */
    {NULL, .usual = {.work = 8.1F, .queued = 1.9F}},
    {"taken_cores", 2.1, "other processes", .usual = {.work = 7.9F, .queued = 2.1F}},
    {NULL, .usual = {.work = 9.25F, .mpi = 0.75F}, .last = {.work = 10}, .late_ranks = 1},
    {"imbalance", 0.675, "even split", .usual = {.work = 9.1F, .mpi = 0.9F}, .last = {.work = 10},
     .late_ranks = 1},
    {NULL, .usual = {.work = 8.6F, .mpi = 1.4F}},
    {"mpi_wait", 1.6, "take turns", .usual = {.work = 8.4F, .mpi = 1.6F}},
    {"tiny_io", 1.1, "1023 bytes", .usual = {.work = 10},
     .each_rank = {CALLS_IO, 1e6, 1023, .seconds = 1.1}},
    {NULL, .usual = {.work = 10}, .each_rank = {CALLS_IO, 200, 8, .seconds = 2}},
    /* MPI-IO is I/O. */
    {"tiny_io", 3,
     "tiny writes: 4,000,000 calls move 8 bytes each, most of their time in MPI_File_write",
     .usual = {.work = 10}, .each_rank = {CALLS_IO, 1e6, 8, 3, .is_mpi_io = true}},
    /* One rank's tiny writes are why it is late, and one thread's why the other is idle. */
    {"tiny_io", 4, "tiny writes", .usual = {.work = 6, .mpi = 4}, .last = {.work = 10},
     .late_ranks = 1, .each_late_rank = {CALLS_IO, 1e6, 8, .seconds = 4}},
    {"tiny_io", 8, "tiny writes",
     .usual = {.work = 10, .team_size = 2, .team_busiest = 10, .team_mean = 6}, .serial_seconds = 8,
     .each_rank = {CALLS_IO, 1e6, 8, .seconds = 8}},
    /* All the time in the tiny messages is the wait for the late rank. */
    {"imbalance", 3, "rank 3", .usual = {.work = 6, .mpi = 4}, .last = {.work = 10},
     .late_ranks = 1, .each_rank = {CALLS_MPI, 1e6, 8, .seconds = 4},
     .each_late_rank = {CALLS_MPI, 1e6, 8, .seconds = 0}},
};

static uint32_t add_function(struct model *model, const char *name, unsigned group)
{
    return catalog_function(&model->catalog, &(struct function){.name = (char *)name,
                                                                .module = "app",
                                                                .group = group,
                                                                .key = hash_text(1, name)});
}

static void add_calls(struct model *model, const struct made_up_calls *calls, const char *name,
                      enum call_group group, bool is_repeat)
{
    uint32_t function = add_function(model, name, calls->group == CALLS_MPI ? GROUP_MPI : GROUP_IO);
    struct call_row *row = call_table_row(&model->calls.by[BY_SITE], group, function, 0);
    row->is_repeat = is_repeat;
    row->calls += calls->calls;
    row->bytes += calls->calls * calls->bytes_each;
    spread_add(&row->time, &model->overview.ranks, calls->seconds);
}

static void add_rank(struct model *model, const struct made_up_run *run, unsigned number)
{
    const struct made_up_rank *rank = &run->ranks[number];
    uint32_t solve = add_function(model, "solve", GROUP_USER),
             send = add_function(model, "MPI_Send", GROUP_MPI);
    struct rank_summaries *summaries = &model->summaries;
    struct rank_summary summary = {
        .host = word_table_add(&summaries->words, rank->host ? rank->host : "usual"),
        .times = rank->times};
    summary.affinity = word_table_add(&summaries->words, run->affinity ? run->affinity : "0-63");
    summary.times.wall = run->wall;
    *ARRAY_ADD(summaries->ranks) = summary;
    *ARRAY_ADD(model->overview.ranks) = number;
    model_profile_of(model, send)->charged.sum += summary.times.mpi;
    model_profile_of(model, solve)->self[CLOCK_CPU].sum += summary.times.work;
    model_profile_of(model, solve)->serial_seconds += rank->serial_seconds;
    TABLE_EACH (calls, rank->calls) {
        if (calls->calls == 0)
            continue;
        add_calls(model, calls,
                  calls->is_mpi_io            ? "MPI_File_write"
                  : calls->group == CALLS_MPI ? "MPI_Send"
                                              : "write",
                  calls->group, false);
        if (calls->is_mpi_io) {
            add_calls(model, calls, "MPI_File_write", CALLS_MPI, true);
            add_calls(model, calls, "pwrite", CALLS_IO, true);
        }
    }
}

static finding_list findings_within(const struct made_up_run *run, struct selection selection)
{
    struct name_library names = name_library_of("");
    struct model model = model_new(&names, NULL, &selection);
    model.overview.first = json_pack("{si}", "frequency", FREQUENCY);
    model.samples = (double)run->wall * FREQUENCY * run->rank_count;
    model_program_named(&model, "app");
    for (unsigned rank = 0; rank < run->rank_count; rank++)
        add_rank(&model, run, rank);
    finding_list findings = findings_of(&model);
    model_free(&model);
    return findings;
}

static finding_list findings_for(const struct made_up_run *run)
{
    return findings_within(run, (struct selection){0});
}

static struct made_up_run run_of(const struct scenario *scenario)
{
    struct made_up_run run = {.wall = 10, .rank_count = RANKS, .affinity = scenario->affinity};
    for (unsigned rank = 0; rank < RANKS; rank++) {
        bool is_late = rank >= RANKS - scenario->late_ranks;
        run.ranks[rank] =
            (struct made_up_rank){is_late ? "late" : NULL,
                                  is_late ? scenario->last : scenario->usual,
                                  scenario->serial_seconds,
                                  {is_late ? scenario->each_late_rank : scenario->each_rank}};
    }
    return run;
}

START_TEST(a_fault_is_found_and_nothing_else)
{
    const struct scenario *scenario = &scenarios[_i];
    struct made_up_run run = run_of(scenario);
    finding_list findings = findings_for(&run);
    ck_assert_uint_eq(findings.count, scenario->kind != NULL);
    ARRAY_EACH (finding, findings) {
        ck_assert_pstr_eq(finding->kind, scenario->kind);
        ck_assert_double_eq_tol(finding->seconds, scenario->seconds, 1e-4);
        ck_assert_msg(strstr(finding->text, scenario->words), "%s", finding->text);
    }
    findings_free(&findings);
}
END_TEST

START_TEST(a_part_of_a_run_has_none)
{
    struct made_up_run run = run_of(&scenarios[1]);
    const struct selection parts[] = {
        {.window = {true, 1, 2}}, {.metric = "io_bytes"}, {.keeps_leaves = true}};
    TABLE_EACH (part, parts)
        ck_assert_uint_eq(findings_within(&run, *part).count, 0);
}
END_TEST

/* The writes take a twentieth of the run, but half of the time that the job has a core. */
START_TEST(a_lack_of_cores_comes_first_and_hides_nothing)
{
    static const struct scenario crowded[] = {
        {.usual = {.work = 1, .queued = 9}, .each_rank = {CALLS_IO, 1e6, 8, .seconds = 0.5}},
        {.usual = {.work = 7, .queued = 3}, .each_rank = {CALLS_IO, 1e6, 8, .seconds = 6}}};
    TABLE_EACH (scenario, crowded) {
        struct made_up_run run = run_of(scenario);
        finding_list findings = findings_for(&run);
        ck_assert_uint_eq(findings.count, 2);
        ck_assert_str_eq(findings.items[0].kind, "taken_cores");
        ck_assert_double_eq_tol(findings.items[1].seconds, scenario->each_rank.seconds, 1e-4);
        findings_free(&findings);
    }
}
END_TEST

START_TEST(no_second_is_granted_twice)
{
    struct inquiry inquiry = {.wall = 10, .work.seconds = 8, .waiting.seconds = 2};
    claim_function(&inquiry, 1, 3);
    claim_function(&inquiry, 2, 0.5);
    ck_assert_double_eq(claims_settle(&inquiry, 0.5), 0);
    claim_function(&inquiry, 1, 1);
    claim_function(&inquiry, 1, 2);
    ck_assert_double_eq(claims_settle(&inquiry, 0.1), 3);
    claim_function(&inquiry, 1, 4);
    claim_function(&inquiry, 2, 1);
    ck_assert_double_eq(claims_settle(&inquiry, 0.1), 2);
    claim_work(&inquiry, 7);
    claim_waiting(&inquiry, 1.5);
    ck_assert_double_eq(claims_settle(&inquiry, 0.1), 4.5);
    claim_waiting(&inquiry, 1.5);
    ck_assert_double_eq(claims_settle(&inquiry, 0.01), 0.5);
    claims_free(&inquiry.claims);
}
END_TEST

static unsigned short random_state[3];

static float between(double low, double high)
{
    return (float)(low + (high - low) * erand48(random_state));
}

static bool by_chance(double probability)
{
    return erand48(random_state) < probability;
}

static struct made_up_run empty_run(unsigned seed, double least_wall, double most_wall)
{
    /* The first numbers from neighbouring seeds are alike. */
    uint64_t mixed = hash_text(seed, "seed");
    memcpy(random_state, &mixed, sizeof random_state);
    struct made_up_run run = {.wall = between(least_wall, most_wall)};
    run.rank_count = (unsigned)between(2, MOST_RANKS);
    return run;
}

/* Any mixture of faults whose times add up on each rank. */
static struct made_up_run random_run(unsigned seed)
{
    struct made_up_run run = empty_run(seed, 1, 1000);
    bool is_crowded = by_chance(0.4), has_team = by_chance(0.5), has_messages = by_chance(0.5),
         has_writes = by_chance(0.5), is_mpi_io = by_chance(0.5);
    float unevenness = between(0, 1), usual_work = between(0.1, 1);
    run.affinity = is_crowded ? "0" : NULL;
    for (struct made_up_rank *rank = run.ranks; rank < run.ranks + run.rank_count; rank++) {
        struct summary_times *times = &rank->times;
        times->work = run.wall * usual_work * (1 - between(0, unevenness));
        times->queued = is_crowded ? between(0, run.wall - times->work) : 0;
        times->mpi = run.wall - times->work - times->queued;
        times->busy_threads = has_team ? 4 : 1;
        times->team_size = has_team ? 4 : 0;
        times->team_busiest = times->work;
        times->team_mean = times->work * between(0.25, 1);
        rank->serial_seconds = times->work - times->team_mean;
        rank->calls[0] =
            (struct made_up_calls){CALLS_MPI, has_messages * 1e8, 8, between(0, times->mpi), false};
        rank->calls[1] = (struct made_up_calls){CALLS_IO, has_writes * 1e6, 8,
                                                between(0, times->work), is_mpi_io};
    }
    return run;
}

START_TEST(savings_fit_in_the_run_and_come_largest_first)
{
    struct word_table kinds = {0};
    for (unsigned seed = 0; seed < RANDOM_RUNS; seed++) {
        struct made_up_run run = random_run(seed);
        finding_list findings = findings_for(&run);
        double sum = 0, previous = INFINITY, own_wall = run.wall;
        ARRAY_EACH (finding, findings) {
            ck_assert_msg(finding->seconds <= previous && finding->seconds >= 0.05 * own_wall &&
                              !strstr(finding->text, "nan") && !strstr(finding->text, " -0"),
                          "seed %u: %s", seed, finding->text);
            sum += finding->seconds;
            previous = finding->comes_first ? previous : finding->seconds;
            own_wall -= finding->comes_first ? finding->seconds : 0;
            word_table_add(&kinds, finding->kind);
        }
        ck_assert_msg(findings.count <= 5 && sum <= 1.0001 * run.wall,
                      "seed %u: %zu findings save %f of %f s", seed, findings.count, sum, run.wall);
        findings_free(&findings);
    }
    /* Those that these faults can give. */
    ck_assert_uint_eq(kinds.words.count, 6);
    word_table_free(&kinds);
}
END_TEST

START_TEST(the_order_of_ranks_does_not_matter)
{
    for (unsigned seed = 0; seed < RANDOM_RUNS / 4; seed++) {
        struct made_up_run run = random_run(seed), reversed = run;
        for (unsigned rank = 0; rank < run.rank_count; rank++)
            reversed.ranks[rank] = run.ranks[run.rank_count - 1 - rank];
        finding_list one = findings_for(&run), other = findings_for(&reversed);
        ck_assert_msg(one.count == other.count, "seed %u", seed);
        for (size_t i = 0; i < one.count; i++)
            ck_assert_msg(strcmp(one.items[i].kind, other.items[i].kind) == 0 &&
                              fabs(one.items[i].seconds - other.items[i].seconds) < 1e-6 * run.wall,
                          "seed %u: %s", seed, one.items[i].text);
        findings_free(&one);
        findings_free(&other);
    }
}
END_TEST

/* Each sample falls into work with this probability, and else into MPI. */
static void sample_rank(struct made_up_rank *rank, float wall, double work_share)
{
    for (int sample = 0; sample < (int)(wall * FREQUENCY); sample++)
        *(by_chance(work_share) ? &rank->times.work : &rank->times.mpi) += 1.0F / FREQUENCY;
}

/* The runs are so brief that noise often passes the twentieth of the run. */
START_TEST(sampling_noise_is_seldom_called_imbalance)
{
    unsigned alarms = 0;
    for (unsigned seed = 0; seed < RANDOM_RUNS; seed++) {
        struct made_up_run run = empty_run(seed, 0.5, 1);
        for (unsigned rank = 0; rank < run.rank_count; rank++)
            sample_rank(&run.ranks[rank], run.wall, 0.5);
        finding_list findings = findings_for(&run);
        ARRAY_EACH (finding, findings)
            alarms += strcmp(finding->kind, "imbalance") == 0;
        findings_free(&findings);
    }
    ck_assert_uint_le(alarms, RANDOM_RUNS / 100);
}
END_TEST

START_TEST(a_late_rank_is_named_through_the_noise)
{
    for (unsigned seed = 0; seed < RANDOM_RUNS / 10; seed++) {
        struct made_up_run run = empty_run(seed, 10, 20);
        unsigned late = (unsigned)between(0, run.rank_count - 0.01);
        double usual = between(0.2, 0.7);
        for (unsigned rank = 0; rank < run.rank_count; rank++)
            sample_rank(&run.ranks[rank], run.wall, rank == late ? 1 : usual);
        finding_list findings = findings_for(&run);
        AUTO_FREE char *words = formatted("rank %u works", late);
        ck_assert_msg(findings.count == 1 && strstr(findings.items[0].text, words), "seed %u",
                      seed);
        ck_assert_double_eq_tol(findings.items[0].seconds / run.wall,
                                (1 - usual) * (run.rank_count - 1) / run.rank_count, 0.03);
        findings_free(&findings);
    }
}
END_TEST

TEST_GROUP(finding)
{
    ADD_FOR_EACH(tests, a_fault_is_found_and_nothing_else, scenarios);
    tcase_add_test(tests, a_lack_of_cores_comes_first_and_hides_nothing);
    tcase_add_test(tests, no_second_is_granted_twice);
    tcase_add_test(tests, a_part_of_a_run_has_none);
    tcase_add_test(tests, savings_fit_in_the_run_and_come_largest_first);
    tcase_add_test(tests, the_order_of_ranks_does_not_matter);
    tcase_add_test(tests, sampling_noise_is_seldom_called_imbalance);
    tcase_add_test(tests, a_late_rank_is_named_through_the_noise);
}
