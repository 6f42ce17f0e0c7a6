/* The breakdown's epochs and columns, against sums that are kept the plain way. */
#include "reports/model/breakdown.h"
#include "tests/unit/suites.h"

enum { SEEDS = 50, MOST_RANKS = 3 * MOST_RANK_COLUMNS };

START_TEST(epochs_lengthen_as_those_of_a_series_do)
{
    srand48(_i);
    struct breakdown breakdown = {0};
    struct epoch_series expected = {0};
    for (int rank = 0; rank < 4; rank++) {
        uint32_t shift = 20 + lrand48() % 3;
        struct epoch_series own = {
            .grid = {((UINT64_C(1) << 40) >> shift) + lrand48() % 40, 100, shift}};
        breakdown_cover(&breakdown, own.grid);
        for (int left = 5; left; left--) {
            uint32_t epoch = lrand48() % own.grid.count;
            own.values[epoch] += left;
            breakdown_add_in_epoch(breakdown_row(&breakdown, 0, OF_CONTEXT, 1 + left % 2),
                                   (own.grid.first + epoch) >> (breakdown.grid.shift - shift),
                                   left);
        }
        epoch_series_add(&expected, &own, MERGE_SUM);
    }
    breakdown_move_contexts(&breakdown, (struct context_move[]){{0}, {7, true}, {7, true}});
    const struct breakdown_row *row = breakdown_row(&breakdown, 0, OF_PATHS_BELOW, 7);
    ck_assert_uint_eq(breakdown.rows.count, 1);
    ck_assert_uint_eq(breakdown.grid.first, expected.grid.first);
    for (uint32_t epoch = 0; epoch < expected.grid.count; epoch++) {
        uint64_t own = expected.grid.first + epoch - row->first_epoch;
        ck_assert_double_eq(own < row->epoch_count ? row->by_epoch[own] : 0,
                            expected.values[epoch]);
    }
    breakdown_free(&breakdown);
}
END_TEST

START_TEST(a_column_has_its_extremes_with_zero_for_a_rank_that_has_none)
{
    srand48(_i);
    struct breakdown breakdown = {0};
    float amounts[MOST_RANKS] = {1};
    uint32_t ranks = 1 + lrand48() % MOST_RANKS;
    breakdown_expect_ranks(&breakdown, ranks);
    struct breakdown_row *row = breakdown_row(&breakdown, 0, OF_FUNCTION, 1);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        amounts[rank] += (float)(lrand48() % 4);
        if (amounts[rank] > 0)
            breakdown_note_rank(&breakdown, row, rank, amounts[rank], false);
    }
    for (uint32_t rank = 0; rank < ranks; rank++) {
        size_t number = rank / breakdown.ranks_per_column;
        struct rank_column column = breakdown_column(&breakdown, row, number, ranks);
        ck_assert(column.least <= amounts[rank] && amounts[rank] <= column.most);
        ck_assert_float_eq(amounts[column.least_index], column.least);
        ck_assert_float_eq(amounts[column.most_index], column.most);
        ck_assert_uint_eq(column.least_index / breakdown.ranks_per_column, number);
        ck_assert_uint_eq(column.most_index / breakdown.ranks_per_column, number);
    }
    breakdown_free(&breakdown);
}
END_TEST

TEST_GROUP(breakdown)
{
    tcase_add_loop_test(tests, epochs_lengthen_as_those_of_a_series_do, 0, SEEDS);
    tcase_add_loop_test(tests, a_column_has_its_extremes_with_zero_for_a_rank_that_has_none, 0,
                        SEEDS);
}
