/* The model's history, and its cutting into phases, on scripted runs. */
#include <math.h>

#include "reports/analysis/time_axis/phase_cuts.h"
#include "reports/analysis/time_axis/phase_efficiency.h"
#include "reports/merge/finish.h"
#include "reports/merge/model_coding.h"
#include "reports/merge/model_merge.h"
#include "reports/merge/window.h"
#include "tests/unit/made_up_ranks.h"
#include "tests/unit/made_up_runs.h"
#include "tests/unit/suites.h"

enum { SEEDS = 10, MOST_CUTS = 7 };

static enum task steady(struct moment now)
{
    return now.luck < 0.5 ? SOLVE : now.luck < 0.8 ? SMOOTH : IN_ALLREDUCE;
}

/* A step lasts for many epochs. */
static enum task long_steps(struct moment now)
{
    return fmod(now.progress * 12, 1) < 0.6 ? SOLVE : SMOOTH;
}

static enum task frequent_checkpoints(struct moment now)
{
    return fmod(now.progress * 10, 1) > 0.65 ? WRITE_OUTPUT : steady(now);
}

static enum task one_blip(struct moment now)
{
    return fabs(now.progress - 0.4) < 0.005 ? WRITE_OUTPUT : steady(now);
}

/* For a third of the run, another job takes half of rank 0's core, and the others wait for it. */
static enum task disturbed(struct moment now)
{
    if (fabs(now.progress - 0.5) < 0.17 && now.luck < 0.5)
        return now.rank ? IN_ALLREDUCE : WITHOUT_CORE;
    return SOLVE;
}

static enum task three_stages(struct moment now)
{
    return now.progress < 0.2 ? READ_INPUT : now.progress < 0.9 ? steady(now) : WRITE_OUTPUT;
}

static enum task stages_of_long_steps(struct moment now)
{
    return now.progress < 0.1 ? READ_INPUT : now.progress < 0.95 ? long_steps(now) : WRITE_OUTPUT;
}

static enum task there_and_back(struct moment now)
{
    return fabs(now.progress - 0.5) < 0.05 ? REFINE : SOLVE;
}

static enum task another_mixture(struct moment now)
{
    return now.luck < (now.progress < 0.6 ? 0.8 : 0.3) ? SOLVE : SMOOTH;
}

static enum task eight_stages(struct moment now)
{
    return (enum task)(now.progress * 8);
}

static const struct {
    struct scripted_run run;
    double cuts[MOST_CUTS + 1]; /* as shares of the run, up to a 0 */
} cases[] = {
    {.run = {steady, 1, .seconds = 0.3}},
    {.run = {steady, 1, .seconds = 3}},
    {.run = {steady, 50, .seconds = 5}},
    {.run = {long_steps, 1, .seconds = 4}},
    {.run = {long_steps, 20, .seconds = 10}},
    {.run = {frequent_checkpoints, 4, .seconds = 20}},
    {.run = {one_blip, 4, .seconds = 20}},
    {.run = {disturbed, 4, .seconds = 10}},
    {{three_stages, 1, .seconds = 2}, {0.2, 0.9}},
    {{three_stages, 3, 30, .has_unlike_epochs = true}, {0.2, 0.9}},
    {{three_stages, 1, 5, .runs_on_a_worker = true}, {0.2, 0.9}},
    {{stages_of_long_steps, 2, .seconds = 8}, {0.1, 0.95}},
    {{there_and_back, 1, .seconds = 3}, {0.45, 0.55}},
    {{another_mixture, 1, .seconds = 10}, {0.6}},
    {{eight_stages, 1, .seconds = 5}, {0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875}},
};

static phase_list phases_of(const struct model *model)
{
    ck_assert_ptr_null(time_axis_absence(model));
    AUTO_FREE struct epoch_profile *profile = epoch_profile_of(model, time_axis_clock(model));
    return phases_cut(profile);
}

START_TEST(a_run_is_cut_where_it_changes_and_nowhere_else)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct model model = scripted_model(&cases[_i].run, seed);
        phase_list phases = phases_of(&model);
        ARRAY_EACH (phase, phases) {
            double cut = cases[_i].cuts[MIN(phase - phases.items, MOST_CUTS)];
            double end = time_axis_edge(&model, phase->end) / cases[_i].run.seconds;
            ck_assert_msg(fabs(end - (cut > 0 ? cut : 1)) <= 0.03,
                          "seed %u: phase %td of %zu ends at %.3f", seed, phase - phases.items,
                          phases.count, end);
            ck_assert_uint_eq(phase->first, phase == phases.items ? 0 : phase[-1].end);
        }
        free(phases.items);
        model_free(&model);
    }
}
END_TEST

/* In the first half the ranks are even. In the second, rank 1 works for a third of the time. */
static enum task uneven_later(struct moment now)
{
    return now.progress < 0.5                    ? ASSEMBLE
           : now.rank == 0 || now.luck < 1.0 / 3 ? SOLVE
                                                 : IN_ALLREDUCE;
}

START_TEST(each_phase_has_its_own_efficiency)
{
    struct model model = scripted_model(&(struct scripted_run){uneven_later, 2, .seconds = 60}, 1);
    phase_list phases = phases_of(&model);
    ck_assert_uint_eq(phases.count, 2);
    struct efficiency even = efficiency_in_range(&model, phases.items[0]);
    struct efficiency uneven = efficiency_in_range(&model, phases.items[1]);
    ck_assert_double_eq_tol(even.parallel, 1, 0.03);
    ck_assert_double_eq_tol(uneven.load_balance, 0.67, 0.03);
    ck_assert_double_eq_tol(uneven.communication, 1, 0.03);
    ck_assert_double_eq_tol(uneven.parallel, 0.67, 0.03);
    ck_assert(isnan(uneven.openmp));
}
END_TEST

START_TEST(a_window_has_the_phases_that_lie_in_it)
{
    const struct scripted_run run = {three_stages, 1, .seconds = 10};
    struct model whole = scripted_model(&run, 0);
    struct time_window window = {true, 1, 6};
    struct window_dates dates;
    struct profile rank = scripted_rank(&run, 0, 0);
    ck_assert_ptr_null(window_find_edges(&whole.overview, &window, &dates));
    ck_assert_ptr_null(window_narrow(&dates, &rank));
    struct model model = model_of_ranks(&rank, 1, (struct selection){.window = window});
    phase_list phases = phases_of(&model);
    ck_assert_uint_eq(phases.count, 2);
    ck_assert_double_eq_tol(time_axis_edge(&model, phases.items[0].first), window.from, 1e-5);
    ck_assert_double_eq_tol(time_axis_edge(&model, phases.items[0].end), 2, 0.15);
    ck_assert_double_eq_tol(time_axis_edge(&model, phases.items[1].end), window.to, 1e-5);
}
END_TEST

static void assert_same_series(const struct epoch_series *one, const struct epoch_series *other)
{
    ck_assert_mem_eq(&one->grid, &other->grid, sizeof one->grid);
    for (uint32_t epoch = 0; epoch < one->grid.count; epoch++)
        ck_assert(fabs(one->values[epoch] - other->values[epoch]) <= 1e-9 * one->values[epoch]);
}

/* Each seed starts a rank 7.7 s later, so that together they need longer epochs than any has. */
START_TEST(merging_through_the_cache_gives_the_same_history)
{
    const struct scripted_run run = {three_stages, 5, 4, .has_unlike_epochs = true};
    struct profile ranks[5];
    for (unsigned rank = 0; rank < run.ranks; rank++)
        ranks[rank] = scripted_rank(&run, rank, (rank * 3 + 2) % run.ranks * _i);
    struct model merged = made_up_model((struct selection){0});
    for (unsigned first = 0; first < run.ranks; first += 2) {
        struct model part = made_up_model(merged.selection), read = made_up_model(merged.selection);
        add_made_up_ranks(&part, ranks, first, MIN(first + 2, run.ranks));
        AUTO_BYTES struct bytes bytes = {0};
        model_encode(&part, &bytes);
        struct reader in = reader_of(&bytes);
        ck_assert(model_decode(&in, &read));
        model_merge(&merged, &read);
    }
    model_finish(&merged);
    struct model whole = model_of_ranks(ranks, run.ranks, merged.selection);
    const struct history *one = &whole.history, *other = &merged.history;
    ck_assert_double_eq_tol(epoch_series_sum(&one->sums[HISTORY_WALL], 0, history_grid(one)->count),
                            run.ranks * run.seconds, 0.05);
    for (int sum = 0; sum < HISTORY_SUMS; sum++)
        assert_same_series(&one->sums[sum], &other->sums[sum]);
    for (int peak = 0; peak < HISTORY_PEAKS; peak++)
        assert_same_series(&one->peaks[peak], &other->peaks[peak]);
    ck_assert_uint_eq(one->functions.count, other->functions.count);
    for (size_t i = 0; i < one->functions.count; i++) {
        assert_same_series(&one->functions.items[i].wall, &other->functions.items[i].wall);
        assert_same_series(&one->functions.items[i].cpu, &other->functions.items[i].cpu);
        assert_same_series(&one->functions.items[i].late, &other->functions.items[i].late);
    }
    ck_assert_uint_eq(other->ranks.count, run.ranks);
    ck_assert(memcmp(one->ranks.items, other->ranks.items, run.ranks * ITEM_SIZE(one->ranks)) == 0);
}
END_TEST

START_TEST(the_table_of_functions_is_bounded_and_keeps_room_for_large_ones)
{
    struct history history = {0};
    for (uint32_t function = 0; function < 10000; function++)
        history_of_function(&history, function, false);
    ck_assert_uint_eq(history.functions.count, 2048);
    ck_assert_ptr_nonnull(history_of_function(&history, 7, false));
    for (uint32_t function = 0; function < 10000; function++)
        history_of_function(&history, function, true);
    ck_assert_uint_eq(history.functions.count, 4096);
    history_free(&history);
}
END_TEST

START_TEST(a_rank_without_epochs_is_not_passed_over_in_silence)
{
    const struct scripted_run run = {steady, 2, .seconds = 1};
    struct profile ranks[] = {scripted_rank(&run, 0, 0), scripted_rank(&run, 1, 0)};
    ranks[1].epochs.count = 0;
    struct model model = model_of_ranks(ranks, 2, (struct selection){0});
    ck_assert_ptr_nonnull(strstr(time_axis_absence(&model), "damaged or missing"));
}
END_TEST

TEST_GROUP(phases)
{
    ADD_FOR_EACH(tests, a_run_is_cut_where_it_changes_and_nowhere_else, cases);
    tcase_add_test(tests, each_phase_has_its_own_efficiency);
    tcase_add_test(tests, a_window_has_the_phases_that_lie_in_it);
    tcase_add_loop_test(tests, merging_through_the_cache_gives_the_same_history, 0, 2);
    tcase_add_test(tests, the_table_of_functions_is_bounded_and_keeps_room_for_large_ones);
    tcase_add_test(tests, a_rank_without_epochs_is_not_passed_over_in_silence);
}
