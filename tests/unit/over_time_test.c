/* The findings that follow a run through time, on scripted runs. */
#include <math.h>

#include "reports/analysis/findings/findings.h"
#include "tests/unit/made_up_runs.h"
#include "tests/unit/suites.h"

enum { SEEDS = 8, MANY_RANKS = 10000 };

static enum task steady(struct moment now)
{
    return now.luck < 0.55 ? SOLVE : now.luck < 0.93 ? SMOOTH : IN_ALLREDUCE;
}

/* ---- Memory ---- */

static double leak(struct moment now)
{
    return 1000 + 50 * now.seconds;
}

static double leak_on_one_rank(struct moment now)
{
    return now.rank == 5 ? leak(now) : 1000;
}

static double leak_under_churn(struct moment now)
{
    return leak(now) + 60 * now.luck;
}

static double leak_after_a_large_start(struct moment now)
{
    return now.progress < 0.4 ? 3000 : leak(now);
}

static double fills_and_stays(struct moment now)
{
    return 100 + 2000 * MIN(now.progress, 0.7);
}

static double three_allocations(struct moment now)
{
    return 100 + 500 * floor(now.progress * 4);
}

static double churn(struct moment now)
{
    return 500 + 500 * fmod(now.progress * 3, 1) + 50 * now.luck;
}

static double settles(struct moment now)
{
    return 1000 - 900 * exp(-5 * now.progress);
}

static double creeps(struct moment now)
{
    return 20 + now.seconds;
}

/* ---- Steps ---- */

/* A step's cost rises linearly with its number, to four times the first's. */
static double slowdown(struct moment now)
{
    return sqrt(1 + 15 * now.progress);
}

static enum task slowing(struct moment now)
{
    double place = now.luck * slowdown(now);
    return place < 0.5 ? SOLVE : place < 0.8 ? SMOOTH : REFINE;
}

static enum task slowing_after_input(struct moment now)
{
    now.progress = (now.progress - 0.15) / 0.85;
    return now.progress < 0 ? READ_INPUT : slowing(now);
}

/* The solver needs ever fewer iterations. */
static enum task quickening(struct moment now)
{
    double place = now.luck * (3 - 1.9 * now.progress);
    return place < 0.5 ? ASSEMBLE : place < 1 ? SMOOTH : SOLVE;
}

static enum task one_jump(struct moment now)
{
    return now.luck < (now.progress < 0.45 ? 0.75 : 0.35) ? SOLVE : REFINE;
}

static enum task long_steps(struct moment now)
{
    return fmod(now.progress * 7, 1) < 0.5 ? SOLVE : SMOOTH;
}

/* ---- Start-ups ---- */

static enum task long_input(struct moment now)
{
    return now.progress < 0.6 ? READ_INPUT : steady(now);
}

static enum task long_mpi_init(struct moment now)
{
    return now.progress < 0.3 ? IN_MPI_INIT : steady(now);
}

static enum task long_assembly(struct moment now)
{
    return now.progress < 0.35 ? ASSEMBLE : steady(now);
}

static enum task one_rank_reads(struct moment now)
{
    return now.progress >= 0.4 ? SOLVE : now.rank ? IN_ALLREDUCE : READ_INPUT;
}

static enum task short_input(struct moment now)
{
    return now.progress < 0.15 ? READ_INPUT : steady(now);
}

static enum task three_jobs(struct moment now)
{
    return now.progress < 0.3 ? ASSEMBLE : now.progress < 0.7 ? SOLVE : REFINE;
}

/* ---- Imbalance ---- */

/* All solve for a third of a step. Then the late ones refine, and the others wait. */
static enum task step_with(double steps, unsigned groups, struct moment now)
{
    double step = now.progress * steps;
    return fmod(step, 1) < 1.0 / 3                        ? SOLVE
           : (unsigned)step % groups == now.rank % groups ? REFINE
                                                          : IN_ALLREDUCE;
}

static enum task swapping(struct moment now)
{
    return step_with(12, 2, now);
}

static enum task swapping_within_an_epoch(struct moment now)
{
    return step_with(1873, 2, now);
}

/* Steps are brief, and the late rank is another in each eighth of the run. */
static enum task wandering(struct moment now)
{
    bool is_late = now.rank == (unsigned)(now.progress * 8) * now.ranks / 8;
    return now.luck < 0.6 ? SOLVE : is_late ? REFINE : IN_ALLREDUCE;
}

static enum task always_the_same_rank(struct moment now)
{
    return now.luck < 0.6 ? SOLVE : now.rank == 1 ? REFINE : IN_ALLREDUCE;
}

static enum task slow_messages(struct moment now)
{
    return now.luck < 0.5 ? SOLVE : IN_ALLREDUCE;
}

static enum task losing_cores_in_turn(struct moment now)
{
    bool lacks_core = (unsigned)(now.progress * 8) % now.ranks == now.rank;
    double place = fmod(now.progress * 8, 1);
    return place < 0.3   ? lacks_core ? WITHOUT_CORE : SOLVE
           : place < 0.6 ? lacks_core ? SOLVE : IN_ALLREDUCE
                         : SOLVE;
}

static const struct scenario {
    struct scripted_run run;
    const char *kind;     /* of the only finding; or NULL for none */
    double share;         /* of the run, that it could save */
    const char *words[2]; /* in its text */
} scenarios[] = {
    {.run = {steady, 1, .seconds = 1}},
    {.run = {steady, 2, .seconds = 3}},
    {.run = {steady, 16, .seconds = 30}},

    /* Four ranks of 1.5 GB leave 10 GB, and take 200 MB a second. */
    {{steady, 4, 10, .megabytes = leak},
     "growing_memory",
     0,
     {"ranks 0-3 gain up to 50 MB a second", "would fill the 16.0 GB of node0 in about 50 s"}},
    {{steady, 8, 10, .megabytes = leak_on_one_rank},
     "growing_memory",
     0,
     {"rank 5 gains 50 MB", "would fill the 16.0 GB of node1 in about 4 minutes"}},
    {{steady, 1, 20, .megabytes = leak_under_churn}, "growing_memory", 0, {"minutes more"}},
    {{steady, 1, 10, .megabytes = leak_after_a_large_start}, "growing_memory", 0, {"50 MB a"}},
    {.run = {steady, 1, 10, .megabytes = fills_and_stays}},
    {.run = {steady, 1, 10, .megabytes = three_allocations}},
    {.run = {steady, 1, 10, .megabytes = churn}},
    {.run = {steady, 1, 10, .megabytes = settles}},
    {.run = {steady, 1, 10, .megabytes = creeps}},

    /* Steps are 1.44 times the first in the first sixth of the run, and 2.5 times on average. */
    {{slowing, 1, .seconds = 30}, "slower_steps", 0.42, {"slower, in refine:"}},
    {{slowing, 4, 5, .runs_on_a_worker = true}, "slower_steps", 0.42, {"slower, in refine:"}},
    {{slowing_after_input, 2, .seconds = 20}, "slower_steps", 0.36, {"slower, in refine:"}},
    {.run = {quickening, 4, .seconds = 30}},
    {.run = {one_jump, 1, .seconds = 5}},
    {.run = {one_jump, 20, .seconds = 20}},
    {.run = {long_steps, 4, .seconds = 10}},

    {{long_input, 1, .seconds = 5}, "long_start_up", 0.6, {"in read_input before", "in solve,"}},
    {{long_mpi_init, 4, .seconds = 10}, "long_start_up", 0.3, {"in MPI_Init before"}},
    {{long_assembly, 2, .seconds = 10}, "long_start_up", 0.35, {"in assemble before"}},
    {.run = {long_input, 1, .seconds = 1}},
    {.run = {short_input, 2, .seconds = 20}},
    {.run = {three_jobs, 1, .seconds = 10}},

    {{swapping, 2, .seconds = 3.6},
     "moving_imbalance",
     0.32,
     {"(ranks 0-1)", "are in refine while the others wait in MPI_Allreduce"}},
    {{swapping, 2, 60, .has_unlike_epochs = true}, "moving_imbalance", 0.31, {"in refine while"}},
    {{wandering, 16, .seconds = 30},
     "moving_imbalance",
     0.33,
     {"(ranks 0,2,4,6", "are in refine while"}},
    {{swapping_within_an_epoch, 2, .seconds = 10}, "mpi_wait", 0.33, {"take turns"}},
    {{always_the_same_rank, 4, .seconds = 10}, "imbalance", 0.3, {"rank 1 works"}},
    {{slow_messages, 2, .seconds = 3}, "mpi_wait", 0.5, {"MPI_Allreduce"}},
    {{slow_messages, 64, .seconds = 3}, "mpi_wait", 0.45, {"MPI_Allreduce"}},
};

static finding_list findings_in(const struct scripted_run *run, unsigned seed)
{
    struct model model = scripted_model(run, seed);
    finding_list findings = findings_of(&model);
    model_free(&model);
    return findings;
}

static void check(const struct scenario *scenario, unsigned seed)
{
    finding_list findings = findings_in(&scenario->run, seed);
    ARRAY_EACH (finding, findings) {
        bool is_right = scenario->kind && strcmp(finding->kind, scenario->kind) == 0 &&
                        fabs(finding->seconds / scenario->run.seconds - scenario->share) <= 0.07;
        TABLE_EACH (words, scenario->words)
            is_right &= !*words || strstr(finding->text, *words);
        ck_assert_msg(is_right, "seed %u: %s", seed, finding->text);
    }
    ck_assert_msg(findings.count == (scenario->kind != NULL), "seed %u: none was found", seed);
    findings_free(&findings);
}

START_TEST(a_fault_is_found_and_nothing_else)
{
    for (unsigned seed = 0; seed < SEEDS; seed++)
        check(&scenarios[_i], seed);
}
END_TEST

static double noisy_memory(struct moment now)
{
    return 400 + 100 * MIN(now.progress * 10, 1) + 40 * now.luck;
}

START_TEST(ten_thousand_noisy_ranks_are_healthy)
{
    check(&(struct scenario){.run = {steady, MANY_RANKS, 2, .megabytes = noisy_memory}}, 0);
}
END_TEST

START_TEST(one_late_rank_in_a_thousand_is_found_through_the_noise)
{
    finding_list findings = findings_in(&(struct scripted_run){wandering, 1000, .seconds = 20}, 0);
    ck_assert_uint_gt(findings.count, 0);
    ck_assert_msg(strstr(findings.items[0].text, "(ranks 0,125,250") &&
                      strstr(findings.items[0].text, "are in refine"),
                  "%s", findings.items[0].text);
    findings_free(&findings);
}
END_TEST

START_TEST(a_wait_for_a_core_is_no_moving_imbalance)
{
    finding_list findings =
        findings_in(&(struct scripted_run){losing_cores_in_turn, 4, .seconds = 10}, 0);
    ARRAY_EACH (finding, findings)
        ck_assert_str_ne(finding->kind, "moving_imbalance");
    findings_free(&findings);
}
END_TEST

/* The others' wait for rank 0 is an imbalance, and a start-up too. */
START_TEST(a_start_up_and_the_wait_in_it_are_promised_once)
{
    finding_list findings =
        findings_in(&(struct scripted_run){one_rank_reads, 4, .seconds = 10}, 0);
    double seconds = 0;
    ARRAY_EACH (finding, findings)
        seconds += finding->seconds;
    ck_assert_msg(seconds > 2.9 && seconds < 4.1, "%f", seconds);
    findings_free(&findings);
}
END_TEST

TEST_GROUP(over_time)
{
    ADD_FOR_EACH(tests, a_fault_is_found_and_nothing_else, scenarios);
    tcase_add_test(tests, ten_thousand_noisy_ranks_are_healthy);
    tcase_add_test(tests, one_late_rank_in_a_thousand_is_found_through_the_noise);
    tcase_add_test(tests, a_wait_for_a_core_is_no_moving_imbalance);
    tcase_add_test(tests, a_start_up_and_the_wait_in_it_are_promised_once);
}
