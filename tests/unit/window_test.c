#include "reports/merge/window.h"

#include <math.h>

#include "tests/unit/made_up_ranks.h"
#include "tests/unit/suites.h"

static const struct {
    const char *text;
    double from, to;
} spellings[] = {{"10-30", 10, 30},       {" 600ms - 1 \r\n", 0.6, 1},
                 {"1MIN-", 60, INFINITY}, {"-.5h", 0, 1800},
                 {"5", NAN, NAN},         {"-", NAN, NAN},
                 {"5-2", NAN, NAN},       {"1-2 days", NAN, NAN}};

START_TEST(a_window_is_read_as_people_type_it)
{
    struct time_window window;
    AUTO_FREE struct error *error = time_window_parse(spellings[_i].text, &window);
    if (isnan(spellings[_i].from))
        ck_assert_ptr_nonnull(strstr(error->message, "FROM-TO"));
    else
        ck_assert(!error && window.from == spellings[_i].from && window.to == spellings[_i].to);
}
END_TEST

/* A run of 10 s that begins a quarter into an epoch of 1 s. */
static const double edges[][4] = {{2, 5, 1.75, 4.75},
                                  {0, INFINITY, 0, 10},
                                  {0, 0.1, 0, 0.75},
                                  {3.3, 3.4, 2.75, 3.75},
                                  {9.9, 99, 9.75, 10}};

START_TEST(a_window_moves_to_the_nearest_edges_and_is_never_empty)
{
    struct overview run = {.start = 1000.25, .end = 1010.25, .longest_epoch_ns = 1e9};
    struct time_window window = {true, edges[_i][0], edges[_i][1]};
    struct window_dates dates;
    ck_assert_ptr_null(window_find_edges(&run, &window, &dates));
    ck_assert(window.from == edges[_i][2] && window.to == edges[_i][3]);
    window.from = 10;
    ck_assert_ptr_nonnull(strstr(window_find_edges(&run, &window, &dates)->message, "lasted 10.0"));
    run.longest_epoch_ns = 0;
    ck_assert_ptr_nonnull(
        strstr(window_find_edges(&run, &window, &dates)->message, "no time axis"));
}
END_TEST

static const uint64_t TICK_NS = UINT64_C(1) << 30, FIRST_TICK = 1024;

/* It runs `early` for 8 ticks and then `late` inside a region for 8. */
static struct profile two_phases(unsigned ticks_per_epoch)
{
    struct profile rank = made_up_rank();
    json_object_update_new(rank.facts,
                           json_pack("{sf sf}", "start", (double)(FIRST_TICK * TICK_NS) / 1e9,
                                     "wall_seconds", (double)(16 * TICK_NS) / 1e9));
    made_up_cell(&rank, "early", 0, METRIC_USER, (double)(8 * TICK_NS));
    made_up_cell(&rank, "late", 0, METRIC_USER, (double)(8 * TICK_NS));
    ARRAY_ADD(rank.regions)->name = xstrdup("second");
    rank.cells.items[1].region = 1;
    *ARRAY_ADD(rank.region_times) = (struct region_time){1, 0, 1, .self_ns = 8 * TICK_NS};
    made_up_call(&rank, "early", (struct profile_call){"malloc", .group = CALLS_HEAP, .calls = 1});
    rank.epochs.count = 16 / ticks_per_epoch;
    rank.epochs.length_ns = ticks_per_epoch * TICK_NS;
    rank.epochs.first_edge_ns = FIRST_TICK * TICK_NS;
    for (uint32_t epoch = 0; epoch < rank.epochs.count; epoch++)
        *ARRAY_ADD(rank.epochs.weights) =
            (struct epoch_weight){epoch >= rank.epochs.count / 2, epoch, rank.epochs.length_ns};
    return rank;
}

START_TEST(ranks_with_unlike_epochs_are_cut_at_the_same_edges)
{
    double tick = (double)TICK_NS / 1e9;
    struct profile whole_ranks[] = {two_phases(1), two_phases(4)};
    struct profile ranks[] = {two_phases(1), two_phases(4)};
    struct model whole = model_of_ranks(whole_ranks, 2, (struct selection){0});
    struct time_window window = {true, 5 * tick, 11 * tick};
    struct window_dates dates;
    ck_assert_ptr_null(window_find_edges(&whole.overview, &window, &dates));
    TABLE_EACH (rank, ranks)
        ck_assert_ptr_null(window_narrow(&dates, rank));
    struct model model = model_of_ranks(ranks, 2, (struct selection){.window = window});
    const struct spread four_ticks[] = {
        model_profile_of(&model, function_named(&model, "early"))->charged,
        model_profile_of(&model, function_named(&model, "late"))->charged,
        model.regions.nodes.items[0].self, model.regions.nodes.items[1].total};
    TABLE_EACH (spread, four_ticks) {
        ck_assert_double_eq_tol(spread->min, 4 * tick, 1e-6);
        ck_assert_double_eq_tol(spread->max, 4 * tick, 1e-6);
    }
    ck_assert_double_eq_tol(model.overview.wall.max, window.to - window.from, 1e-6);
    ck_assert_double_eq_tol(model.overview.wall.max, 8 * tick, 1e-6);
    ck_assert_msg(!model.calls.by[BY_FUNCTION].rows.count &&
                      model.regions.nodes.items[1].calls == 0,
                  "counts of the whole run are in the window");
}
END_TEST

TEST_GROUP(window)
{
    ADD_FOR_EACH(tests, a_window_is_read_as_people_type_it, spellings);
    ADD_FOR_EACH(tests, a_window_moves_to_the_nearest_edges_and_is_never_empty, edges);
    tcase_add_test(tests, ranks_with_unlike_epochs_are_cut_at_the_same_edges);
}
