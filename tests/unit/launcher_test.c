#include "format/profile.h"
#include "launcher/events/catalog/formula.h"
#include "launcher/events/thread_event.h"
#include "launcher/output/save_schedule.h"
#include "shm/regions.h"
#include "shm/sampling_rate.h"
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

START_TEST(ranks_of_a_host_agree_on_their_next_save)
{
    int64_t next_ns = common_save_ns(5, 40 * NS_PER_SECOND, 64, 0.25);
    ck_assert_int_gt(next_ns, 40 * NS_PER_SECOND);
    ck_assert_int_eq(common_save_ns(5, next_ns - 1, 64, 0.25), next_ns);
    ck_assert_int_eq(common_save_ns(5, next_ns, 64, 0.25),
                     next_ns + save_interval_ns(next_ns - 5, 64, 0.25));
}
END_TEST

static const struct {
    int seconds;
    int least_worth; /* in equal samples */
    int most_samples;
} run_lengths[] = {{9, 2250, 2250}, {60, 3600, 6200}, {600, 3600, 13000}, {86400, 800000, 880000}};

START_TEST(a_long_run_has_enough_samples_and_no_more)
{
    double samples = 0, squares = 0, length = run_lengths[_i].seconds * 1e9;
    int64_t period = 0;
    for (int64_t now = 0; (double)now < length; now += period, samples++) {
        period = period_of_run(4 * NS_PER_MS, now);
        squares += (double)period * (double)period;
    }
    ck_assert_double_ge(length * length / squares + 0.5, run_lengths[_i].least_worth);
    ck_assert_double_le(samples, run_lengths[_i].most_samples);
    ck_assert_double_ge(length / MAX_EPOCHS / (double)period, 15);
    ck_assert_int_eq(period_of_thread(4 * NS_PER_MS, period, 100 * NS_PER_MS), 4 * NS_PER_MS);
}
END_TEST

TEST_GROUP(launcher)
{
    tcase_add_test(tests, ranks_of_a_host_agree_on_their_next_save);
    ADD_FOR_EACH(tests, a_long_run_has_enough_samples_and_no_more, run_lengths);
    ADD_FOR_EACH(tests, formulas_become_weighted_sums, formulas);
    tcase_add_test(tests, a_sudden_end_loses_no_more_than_promised);
    tcase_add_test(tests, large_jobs_save_rarely_and_not_at_once);
    tcase_add_test(tests, a_shared_counter_is_scaled_up);
    tcase_add_test(tests, idle_time_counts_at_the_nearest_rate_that_is_known);
}
