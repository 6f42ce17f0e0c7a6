/* The books of -g gpu, against a count by the nanosecond. */
#include "launcher/accounting/devices/idle_time.h"
#include "tests/unit/suites.h"

enum { SPAN_NS = 2000, SEEDS = 20, LONGEST_NS = 60 };

static int64_t random_below(int64_t end)
{
    return lrand48() % end;
}

static int64_t count_set(const bool *moments, int64_t from_ns, int64_t to_ns)
{
    int64_t count = 0;
    for (int64_t at = from_ns; at < to_ns; at++)
        count += moments[at];
    return count;
}

static int64_t add_random_work(struct busy_time *busy, bool *moments)
{
    int64_t from_ns = random_below(SPAN_NS - LONGEST_NS),
            to_ns = from_ns + random_below(LONGEST_NS);
    ck_assert_int_eq(busy_time_add(busy, from_ns, to_ns),
                     to_ns - from_ns - count_set(moments, from_ns, to_ns));
    memset(moments + from_ns, true, to_ns - from_ns);
    return from_ns;
}

START_TEST(overlap_counts_once_in_any_order)
{
    struct busy_time busy = {0};
    bool moments[SPAN_NS] = {0};
    srand48(_i);
    for (int left = 100; left; left--) {
        add_random_work(&busy, moments);
        int64_t from_ns = random_below(SPAN_NS), to_ns = from_ns + random_below(SPAN_NS - from_ns);
        ck_assert_int_eq(busy_time_within(&busy, from_ns, to_ns),
                         count_set(moments, from_ns, to_ns));
    }
    ck_assert_int_eq(busy.total_ns, count_set(moments, 0, SPAN_NS));
    free(busy.stretches.items);
}

START_TEST(a_long_run_forgets_its_stretches_and_keeps_their_sum)
{
    struct busy_time busy = {0};
    for (int64_t number = 0; number < INT64_C(3) * MOST_BUSY_STRETCHES; number++) {
        busy_time_add(&busy, 10 * number, 10 * number + 4);
        busy_time_bound(&busy);
    }
    ck_assert_uint_le(busy.stretches.count, MOST_BUSY_STRETCHES);
    ck_assert_int_eq(busy_time_add(&busy, 0, 100), 0);
    ck_assert_int_eq(busy.total_ns, INT64_C(12) * MOST_BUSY_STRETCHES);
    free(busy.stretches.items);
}

/* Two stacks take turns, and their stays and the work are each reported in any order. */
START_TEST(idle_time_is_right_however_late_the_work_is_reported)
{
    enum { STAY_NS = 20, STAYS = SPAN_NS / STAY_NS, STEP_AMONG_STAYS = 37 };
    struct epoch_log log;
    epoch_log_start(&log, 0, 0);
    struct device_cells cells = {&log, .busy_entry = 1};
    struct busy_time busy = {0};
    struct idle_time idle = {0};
    bool moments[SPAN_NS] = {0};
    srand48(_i);
    for (int64_t step = 1; step <= STAYS; step++) {
        int64_t number = step * STEP_AMONG_STAYS % STAYS;
        idle_time_add_stay(&idle,
                           &(struct device_event){.begin_ns = number * STAY_NS,
                                                  .end_ns = (number + 1) * STAY_NS,
                                                  .stay = {{.node = 1 + number % 2}, STAY_NS}});
        int64_t changed_ns = step % 3 ? INT64_MAX : add_random_work(&busy, moments);
        idle_time_judge(&idle, &cells, &busy, changed_ns, step * STAY_NS);
    }
    int64_t expected[2] = {0};
    for (int at = 0; at < SPAN_NS; at++)
        expected[at / STAY_NS % 2] += !moments[at];
    ck_assert_uint_eq(cells.list.count, 2);
    ARRAY_EACH (cell, cells.list) {
        ck_assert_int_eq(cell->ns, expected[cell->node - 1]);
        ck_assert_double_eq(epoch_log_growth(&log, 0, device_cell_entry(&cells, cell)), cell->ns);
    }
    epoch_log_free(&log);
}

START_TEST(many_small_amounts_add_up_in_one_epoch)
{
    struct epoch_log log;
    epoch_log_start(&log, 0, 0);
    struct device_cells cells = {&log, .busy_entry = 1};
    struct device_cell *cell = device_cells_find(&cells, (struct device_cell){.node = 1});
    device_cell_add_time(&cells, cell, 100 * NS_PER_SECOND, 0, 1);
    for (int left = 1000000; left; left--)
        device_cell_add_time(&cells, cell, 1000, 0, 1);
    ck_assert_double_eq_tol(epoch_log_growth(&log, 0, device_cell_entry(&cells, cell)), 101e9, 1e4);
    epoch_log_free(&log);
}

TEST_GROUP(devices)
{
    tcase_add_loop_test(tests, overlap_counts_once_in_any_order, 0, SEEDS);
    tcase_add_test(tests, a_long_run_forgets_its_stretches_and_keeps_their_sum);
    tcase_add_loop_test(tests, idle_time_is_right_however_late_the_work_is_reported, 0, SEEDS);
    tcase_add_test(tests, many_small_amounts_add_up_in_one_epoch);
}
