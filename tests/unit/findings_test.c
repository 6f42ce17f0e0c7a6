/* Each finding on made-up runs of ten seconds, so that no quiet machine is needed. */
#include "reports/analysis/findings/findings.h"
#include "tests/unit/suites.h"

enum { RANKS = 4 };

static const struct scenario {
    const char *kind; /* of the one finding; or NULL for none */
    double seconds;
    const char *words;
    struct summary_times usual;
    struct summary_times last; /* of the last `late_ranks`, which have a host of their own */
    unsigned late_ranks;
    const char *affinity;
    double serial_seconds;
    struct {
        enum call_group group;
        double calls, bytes_each, seconds;
    } each_rank;
} scenarios[] = {
    {NULL, .usual = {.work = 9, .mpi = 1}},
    {"imbalance", 3, "rank 3 on late works for 10.00 s against the others' 6.00 s",
     .usual = {.work = 6, .mpi = 4}, .last = {.work = 10}, .late_ranks = 1},
    {NULL, .usual = {.work = 9.4F, .mpi = 0.6F}, .last = {.work = 10}, .late_ranks = 1},
    {"slow_host", 2, "ranks 2-3, all on late", .usual = {.work = 6, .mpi = 4}, .last = {.work = 10},
     .late_ranks = 2},
    {"mpi_wait", 5, "5.00 s in MPI, most in MPI_Send", .usual = {.work = 5, .mpi = 5}},
    {NULL, .usual = {.work = 4, .mpi = 4, .queued = 2}},
    {"tiny_messages", 3, "4,000,000 calls move 8 bytes", .usual = {.work = 7, .mpi = 3},
     .each_rank = {CALLS_MPI, 1e6, 8, 3}},
    {"mpi_wait", 3, "MPI_Send", .usual = {.work = 7, .mpi = 3},
     .each_rank = {CALLS_MPI, 2000, 8, 3}},
    {"tiny_io", 2, "tiny writes", .usual = {.work = 10}, .each_rank = {CALLS_IO, 1e6, 8, 2}},
    {NULL, .usual = {.work = 10}, .each_rank = {CALLS_IO, 1e6, 4096, 2}},
    {NULL, .usual = {.work = 10}, .each_rank = {CALLS_IO, 1e6, 8, 0.9}},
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
    {NULL, .usual = {.work = 5, .queued = 5, .busy_threads = 1}, .affinity = "0-3"},
};

static uint32_t add_function(struct model *model, const char *name, unsigned group)
{
    return catalog_function(&model->catalog, &(struct function){.name = (char *)name,
                                                                .module = "app",
                                                                .group = group,
                                                                .key = hash_text(1, name)});
}

static void add_ranks(struct model *model, const struct scenario *scenario)
{
    uint32_t solve = add_function(model, "solve", GROUP_USER),
             send = add_function(model, "MPI_Send", GROUP_MPI);
    enum call_group group = scenario->each_rank.group;
    struct call_row *calls =
        call_table_row(&model->calls.by[BY_SITE], group,
                       group == CALLS_MPI ? send : add_function(model, "write", GROUP_IO), 0);
    struct rank_summaries *summaries = &model->summaries;
    for (unsigned rank = 0; rank < RANKS; rank++) {
        bool is_late = rank >= RANKS - scenario->late_ranks;
        struct rank_summary summary = {
            .host = word_table_add(&summaries->words, is_late ? "late" : "usual"),
            .affinity =
                word_table_add(&summaries->words, scenario->affinity ? scenario->affinity : "0-63"),
            .times = is_late ? scenario->last : scenario->usual};
        summary.times.wall = 10;
        *ARRAY_ADD(summaries->ranks) = summary;
        *ARRAY_ADD(model->overview.ranks) = rank;
        model_profile_of(model, send)->charged.sum += summary.times.mpi;
        model_profile_of(model, solve)->self[CLOCK_CPU].sum += summary.times.work;
        model_profile_of(model, solve)->serial_seconds += scenario->serial_seconds;
        calls->calls += scenario->each_rank.calls;
        calls->bytes += scenario->each_rank.calls * scenario->each_rank.bytes_each;
        spread_add(&calls->time, &model->overview.ranks, scenario->each_rank.seconds);
    }
}

START_TEST(a_fault_is_found_and_nothing_else)
{
    const struct scenario *scenario = &scenarios[_i];
    struct name_library names = name_library_of("");
    struct model model = model_new(&names, NULL, &(struct selection){0});
    model.overview.first = json_pack("{si}", "frequency", 250);
    model.samples = 10 * 250 * RANKS;
    model_program_named(&model, "app");
    add_ranks(&model, scenario);
    finding_list findings = findings_of(&model);
    ck_assert_uint_eq(findings.count, scenario->kind != NULL);
    ARRAY_EACH (finding, findings) {
        ck_assert_pstr_eq(finding->kind, scenario->kind);
        ck_assert_double_eq_tol(finding->seconds, scenario->seconds, 1e-4);
        ck_assert_msg(strstr(finding->text, scenario->words), "%s", finding->text);
    }
    findings_free(&findings);
    model_free(&model);
}
END_TEST

TEST_GROUP(finding)
{
    ADD_FOR_EACH(tests, a_fault_is_found_and_nothing_else, scenarios);
}
