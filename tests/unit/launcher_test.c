#include "launcher/events/catalog/formula.h"
#include "launcher/events/thread_event.h"
#include "launcher/recorder/saver.h"
#include "shm/regions.h"
#include "tests/unit/suites.h"

static const struct {
    const char *derived, *postfix;
    bool is_linear;
    double factors[3];
} formulas[] = {
    {"DERIVED_ADD", "", true, {1, 1, 1}},
    {"DERIVED_SUB", "", true, {1, -1, -1}},
    {"DERIVED_POSTFIX", "N0|N1|4|*|+|N2|8|*|+|", true, {1, 4, 8}},
    {"DERIVED_POSTFIX", "N0|N1|+|2|/|N2|-|", true, {0.5, 0.5, -1}},
    {"DERIVED_POSTFIX", "N0|N1|*|N2|+|", false, {0}},
    {"DERIVED_POSTFIX", "N0|#|*|N1|/|", false, {0}},
    {"DERIVED_POSTFIX", "N0|+|", false, {0}},
    {"DERIVED_PS", "", false, {0}},
};

START_TEST(formulas_become_weighted_sums)
{
    double factors[3];
    ck_assert_int_eq(formula_factors(formulas[_i].derived, formulas[_i].postfix, 3, factors),
                     formulas[_i].is_linear);
    for (int i = 0; formulas[_i].is_linear && i < 3; i++)
        ck_assert_double_eq(factors[i], formulas[_i].factors[i]);
}
END_TEST

START_TEST(a_sudden_end_loses_no_more_than_promised)
{
    for (int64_t now = 0, interval; now < 48LL * 3600 * NS_PER_SECOND; now += interval) {
        interval = save_interval_ns(now, 64, 1);
        ck_assert(interval < MAX(2 * NS_PER_SECOND, (now + interval) / 3));
        ck_assert(interval < 300 * NS_PER_SECOND);
    }
}
END_TEST

START_TEST(large_jobs_save_rarely_and_not_at_once)
{
    ck_assert(save_interval_ns(0, 100000, 0) > 60 * NS_PER_SECOND);
    ck_assert(save_interval_ns(0, 100000, 1) - save_interval_ns(0, 100000, 0) > 60 * NS_PER_SECOND);
    ck_assert(save_interval_ns(0, 10000000, 1) < 300 * NS_PER_SECOND);
}
END_TEST

START_TEST(a_shared_counter_is_scaled_up)
{
    struct thread_event source = {.count = {.value = 100, .enabled_ns = 40, .running_ns = 10}};
    ck_assert_double_eq(thread_event_estimate(&source), 400);
}
END_TEST

START_TEST(idle_time_counts_at_the_nearest_rate_that_is_known)
{
    const int64_t ms = NS_PER_MS;
    struct counter_reading thread = {1000, 100 * ms, 100 * ms};
    struct counter_reading measured = {300, 3 * ms, 9 * ms}, glimpsed = {1, 1000, 4 * ms};
    ck_assert_int_eq(counter_estimate(measured, counter_rate_basis(measured, thread)), 1200);
    ck_assert_int_eq(counter_estimate(glimpsed, counter_rate_basis(glimpsed, thread)), 41);
}
END_TEST

TEST_GROUP(launcher)
{
    ADD_FOR_EACH(tests, formulas_become_weighted_sums, formulas);
    tcase_add_test(tests, a_sudden_end_loses_no_more_than_promised);
    tcase_add_test(tests, large_jobs_save_rarely_and_not_at_once);
    tcase_add_test(tests, a_shared_counter_is_scaled_up);
    tcase_add_test(tests, idle_time_counts_at_the_nearest_rate_that_is_known);
}
