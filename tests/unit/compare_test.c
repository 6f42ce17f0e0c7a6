/* The statistics and the matching of comparisons, on made-up runs. */
#include <math.h>

#include "reports/compare/regressions.h"
#include "tests/unit/suites.h"

static const double SAMPLE_SECONDS = 0.004;
static const struct quantity calls = {"calls", "calls", MEASURED_IN_COUNTS, true};

static double uniform(unsigned short *seed, double low, double high)
{
    return low + (high - low) * erand48(seed);
}

static double normal(unsigned short *seed)
{
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return radius * cos(2 * M_PI * erand48(seed));
}

static struct change_inputs inputs_of(struct quantity quantity, const double *base,
                                      const double *now, size_t runs)
{
    struct change_inputs inputs = {quantity, .runs = {runs, runs}, .base_factor = 1,
                                   .false_alarm_rate = 0.025};
    for (size_t run = 0; run < runs; run++) {
        measurement_add(&inputs.sides[0], base[run], 0);
        measurement_add(&inputs.sides[1], now[run], 0);
    }
    return inputs;
}

START_TEST(single_runs_have_the_documented_interval)
{
    struct change_inputs inputs = inputs_of(wall_time, (double[]){100}, (double[]){100}, 1);
    ck_assert_double_eq_tol(change_of(&inputs).high, 1.959964 * M_SQRT2 * hypot(1.5, 0.002), 1e-4);
    inputs.disturbance = 20;
    ck_assert_double_eq_tol(change_of(&inputs).deviation, hypot(20, M_SQRT2 * 1.5), 1e-4);
}
END_TEST

/* Equal variances and 6 runs a side give 10 degrees of freedom, where tables of t have 2.2281. */
START_TEST(repeats_get_students_interval)
{
    struct change_inputs inputs =
        inputs_of(calls, (double[]){1, 2, 3, 4, 5, 6}, (double[]){11, 12, 13, 14, 15, 16}, 6);
    struct change change = change_of(&inputs);
    ck_assert_double_eq_tol(change.difference, 10, 1e-12);
    ck_assert_double_eq_tol(change.high - change.difference, 2.2281 * sqrt(2 * 3.5 / 6), 1e-3);
}
END_TEST

START_TEST(an_exact_count_has_no_noise)
{
    const double base[] = {1e9 / 3, 1e9 / 3, 1e9 / 3},
                 more[] = {base[0] + 1, base[0] + 1, base[0] + 1};
    struct change_inputs inputs = inputs_of(calls, base, base, 3);
    struct change change = change_of(&inputs);
    ck_assert(change.low == 0 && change.high == 0 && !change_is_significant(&change));
    inputs = inputs_of(calls, base, more, 3);
    change = change_of(&inputs);
    ck_assert(change_is_significant(&change));
}
END_TEST

/* The machine is far noisier than assumed, so only the repeats can keep the intervals honest. */
START_TEST(intervals_hold_the_truth_about_as_often_as_they_say)
{
    enum { TRIALS = 2000, RUNS = 8 };
    unsigned short seed[3] = {1, 2, 3};
    int misses = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double base[RUNS], now[RUNS], truth = uniform(seed, -3, 3);
        for (int run = 0; run < RUNS; run++) {
            base[run] = 10 + normal(seed);
            now[run] = 10 + truth + 0.5 * normal(seed);
        }
        struct change_inputs inputs = inputs_of(wall_time, base, now, RUNS);
        struct change change = change_of(&inputs);
        misses += truth < change.low || truth > change.high;
    }
    ck_assert_double_eq_tol((double)misses / TRIALS, 0.05, 0.02);
}
END_TEST

START_TEST(swapping_the_sides_mirrors_a_change)
{
    unsigned short seed[3] = {4, 5, _i};
    double one[4], other[4];
    size_t runs = 1 + nrand48(seed) % 4;
    for (size_t run = 0; run < runs; run++) {
        one[run] = uniform(seed, 0, 50);
        other[run] = uniform(seed, 0, 50);
    }
    struct change_inputs inputs[] = {inputs_of(wall_time, one, other, runs),
                                     inputs_of(wall_time, other, one, runs)};
    struct change forth = change_of(&inputs[0]), back = change_of(&inputs[1]);
    ck_assert_double_eq_tol(forth.low, -back.high, 1e-9);
    ck_assert_double_eq_tol(forth.high, -back.low, 1e-9);
    ck_assert(forth.low < forth.difference && forth.difference < forth.high);
}
END_TEST

/* A run whose wall time is the sum of its parts. */
static struct run_summary *add_run(struct side *side, const char *key, const struct run_part *parts,
                                   size_t count)
{
    double wall = 0;
    for (size_t i = 0; i < count; i++)
        wall += parts[i].amount;
    struct run_summary *run = run_summary_new(wall, SAMPLE_SECONDS);
    struct part_list *list =
        run_summary_add_list(run, (struct list_subject){key, .quantity = wall_time});
    list->whole = wall;
    list->sample_weight = SAMPLE_SECONDS;
    for (size_t i = 0; i < count; i++)
        run_summary_add_part(run, list, parts[i]);
    return *ARRAY_ADD(side->runs) = run;
}

enum { MOST_PARTS = 3 };

static size_t count_of(const struct run_part *parts)
{
    size_t count = 0;
    while (count < MOST_PARTS && parts[count].name)
        count++;
    return count;
}

#define AT(function, file, number, seconds)                              \
    {                                                                    \
        function, .place = (file), .line = (number), .amount = (seconds) \
    }
#define SAMPLED(first, number, seconds)                                                        \
    {                                                                                          \
        "f", .place = "a.c", .line = (number), .is_sampled_line = true, .first_line = (first), \
             .amount = (seconds)                                                               \
    }

static const struct {
    struct run_part base[MOST_PARTS], now[MOST_PARTS];
    const char *pairs;
} pairings[] = {
    /* Code may move to another file. */
    {{AT("f", "a.c", 1, 1)}, {AT("f", "b.c", 9, 2)}, "1>2 "},
    /* Two static functions of one name. */
    {{AT("f", "a.c", 1, 1), AT("f", "b.c", 1, 2)},
     {AT("f", "b.c", 5, 3), AT("f", "a.c", 5, 4)},
     "1>4 2>3 "},
    {{AT("f", "a.c", 1, 1), AT("f", "b.c", 1, 2)}, {AT("f", "b.c", 1, 3)}, "1>0 2>3 "},
    /* Only one side was built with -g. */
    {{AT("f", "a.c", 1, 1), AT("f", "b.c", 1, 2)}, {AT("f", "app", 0, 4)}, "3>4 "},
    /* An edit shifts two sites; and a third is added. */
    {{AT("f", "a.c", 10, 1), AT("f", "a.c", 20, 2)},
     {AT("f", "a.c", 20, 3), AT("f", "a.c", 30, 4)},
     "1>3 2>4 "},
    {{AT("f", "a.c", 10, 1), AT("f", "a.c", 20, 2)},
     {AT("f", "a.c", 5, 5), AT("f", "a.c", 10, 3), AT("f", "a.c", 20, 4)},
     "1>3 2>4 0>5 "},
    /* Samples hit other lines beside the hot one; and the function moves. */
    {{SAMPLED(8, 10, 1), SAMPLED(8, 11, 7)},
     {SAMPLED(8, 11, 8), SAMPLED(8, 12, 2)},
     "1>0 7>8 0>2 "},
    {{SAMPLED(8, 10, 1), SAMPLED(8, 11, 7)}, {SAMPLED(9, 12, 8)}, "1>0 7>8 "},
};

START_TEST(parts_are_paired_by_name_and_then_by_place)
{
    struct side base = {0}, now = {0};
    add_run(&base, FUNCTIONS_KEY, pairings[_i].base, count_of(pairings[_i].base));
    add_run(&now, FUNCTIONS_KEY, pairings[_i].now, count_of(pairings[_i].now));
    struct matching matching = matching_of(&base, &now, 1);
    char *pairs = xstrdup("");
    ARRAY_EACH (part, matching.lists.items[0].parts) {
        AUTO_FREE char *pair = formatted("%g>%g ", part->change.base, part->change.now);
        pairs = reconcat(pairs, pairs, pair, NULL);
    }
    assert_text(pairs, pairings[_i].pairs);
    matching_free(&matching);
    side_free(&base);
    side_free(&now);
}
END_TEST

enum { TREE_PARTS = 40 };

/* Few names, so that runs have paths in common, and one run has a path twice. */
static void add_random_tree(struct side *side, unsigned short *seed)
{
    static const char *const names[] = {"a", "b", "c"};
    struct run_part parts[TREE_PARTS];
    for (uint32_t i = 0; i < TREE_PARTS; i++) {
        parts[i] = (struct run_part){.name = names[nrand48(seed) % COUNT_OF(names)]};
        parts[i].parent = nrand48(seed) % (i + 1);
        parts[i].amount = uniform(seed, 0, 1);
    }
    add_run(side, PATHS_KEY, parts, TREE_PARTS);
}

/* The mean over the side's runs, found the slow way. */
static double amount_on_path(const struct side *side, const struct list_change *list,
                             const struct part_change *wanted)
{
    double sum = 0;
    ARRAY_EACH (run, side->runs) {
        const struct part_list *parts = (*run)->lists.items[0];
        ARRAY_EACH (part, parts->parts) {
            const struct run_part *at = part;
            const struct part_change *step = wanted;
            while (strcmp(at->name, step->name) == 0 && at->parent && step->parent) {
                at = &parts->parts.items[at->parent - 1];
                step = &list->parts.items[step->parent - 1];
            }
            if (strcmp(at->name, step->name) == 0 && !at->parent && !step->parent)
                sum += part->amount;
        }
    }
    return sum / (double)side->runs.count;
}

START_TEST(every_second_of_random_trees_is_on_its_own_path)
{
    unsigned short seed[3] = {6, 7, _i};
    struct side sides[2] = {0};
    TABLE_EACH (side, sides)
        for (long runs = 1 + nrand48(seed) % 3; runs; runs--)
            add_random_tree(side, seed);
    double factor = uniform(seed, 0.1, 1), sum = 0;
    struct matching matching = matching_of(&sides[0], &sides[1], factor);
    const struct list_change *list = matching_list(&matching, PATHS_KEY, TIME_MEASURE);
    ARRAY_EACH (part, list->parts) {
        ck_assert_double_eq_tol(part->change.base, amount_on_path(&sides[0], list, part), 1e-9);
        ck_assert_double_eq_tol(part->change.now, amount_on_path(&sides[1], list, part), 1e-9);
        sum += part->change.difference;
    }
    ck_assert_double_eq_tol(sum, matching.totals.items[0].change.difference, 1e-9);
    matching_free(&matching);
    TABLE_EACH (side, sides)
        side_free(side);
}
END_TEST

START_TEST(what_one_run_did_not_measure_is_not_compared)
{
    struct side base = {0}, now = {0};
    struct run_part parts[] = {{"a", .amount = 1}, {"b", .amount = 2}};
    run_summary_add_total(add_run(&base, REGIONS_KEY, parts, 2),
                          (struct run_total){calls, .amount = 5});
    parts[1] = (struct run_part){"b", .state = PART_NOT_MEASURED};
    add_run(&now, REGIONS_KEY, parts, 2);
    struct matching matching = matching_of(&base, &now, 1);
    ck_assert(!matching_total(&matching, "calls") && matching.unmatched.count == 1);
    part_changes measured = list_change_sorted(matching.lists.items, LARGEST_CHANGE_FIRST);
    ck_assert_uint_eq(measured.count, 1);
    ck_assert_str_eq(measured.items[0]->name, "a");
    free(measured.items);
    matching_free(&matching);
    side_free(&base);
    side_free(&now);
}
END_TEST

/* Ten seconds of samples that fall at random on 20 functions. The first takes a quarter, and then
 * `slowdown` times that. */
static void add_sampled_run(struct side *side, unsigned short *seed, double slowdown)
{
    enum { FUNCTIONS = 20 };
    char names[FUNCTIONS][2] = {0};
    struct run_part parts[FUNCTIONS];
    double wall = 7.5 + 2.5 * slowdown, first_share = 2.5 * slowdown / wall;
    for (int i = 0; i < FUNCTIONS; i++) {
        names[i][0] = (char)('a' + i);
        parts[i] = (struct run_part){names[i], .group = "USER"};
    }
    for (long samples = lround(wall / SAMPLE_SECONDS); samples; samples--) {
        double rest = erand48(seed);
        size_t function = erand48(seed) < first_share ? 0 : 1 + (size_t)(rest * rest * 19);
        parts[function].amount += SAMPLE_SECONDS;
    }
    add_run(side, FUNCTIONS_KEY, parts, FUNCTIONS);
}

/* In how many of 1,000 pairs of runs a function has regressed; or that one, if it is named. */
static int alarms(double slowdown, const char *name)
{
    unsigned short seed[3] = {8, 9, 10};
    int count = 0;
    for (int pair = 0; pair < 1000; pair++) {
        struct side base = {0}, now = {0};
        add_sampled_run(&base, seed, 1);
        add_sampled_run(&now, seed, slowdown);
        struct matching matching = matching_of(&base, &now, 1);
        regression_list found = regressions_of(&matching, TIME_MEASURE, 0.05);
        bool is_alarm = false;
        ARRAY_EACH (regression, found)
            is_alarm |= !name || (regression->name && strcmp(regression->name, name) == 0);
        count += is_alarm;
        regressions_free(&found);
        matching_free(&matching);
        side_free(&base);
        side_free(&now);
    }
    return count;
}

START_TEST(identical_runs_seldom_raise_an_alarm)
{
    ck_assert_int_le(alarms(1, NULL), 10);
}
END_TEST

START_TEST(a_slower_function_is_named)
{
    ck_assert_int_ge(alarms(1.3, "a"), 950);
}
END_TEST

TEST_GROUP(compare)
{
    tcase_add_test(tests, single_runs_have_the_documented_interval);
    tcase_add_test(tests, repeats_get_students_interval);
    tcase_add_test(tests, an_exact_count_has_no_noise);
    tcase_add_test(tests, intervals_hold_the_truth_about_as_often_as_they_say);
    tcase_add_loop_test(tests, swapping_the_sides_mirrors_a_change, 0, 20);
    ADD_FOR_EACH(tests, parts_are_paired_by_name_and_then_by_place, pairings);
    tcase_add_loop_test(tests, every_second_of_random_trees_is_on_its_own_path, 0, 20);
    tcase_add_test(tests, what_one_run_did_not_measure_is_not_compared);
    tcase_add_test(tests, identical_runs_seldom_raise_an_alarm);
    tcase_add_test(tests, a_slower_function_is_named);
}
