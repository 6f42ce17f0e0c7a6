/* Made-up runs through the log of epochs, their division among the cells, and the file. */

#include "launcher/accounting/epoch_spread.h"
#include "tests/unit/suites.h"

enum { ENTRIES = 6, READINGS = 300, SAMPLE_NS = 4 * NS_PER_MS };

static const int64_t START_NS = 12345678901;

static int64_t random_date(void)
{
    return (1700000000 + lrand48() % 100000000) * NS_PER_SECOND + lrand48() % NS_PER_SECOND;
}

static void log_growth(struct epoch_log *log, uint32_t entry, int64_t amount, int64_t now_ns)
{
    epoch_log_add(log, &(growth_list){&(struct growth){entry, (float)amount}, amount > 0, 1}, 0,
                  now_ns);
}

/* One thread, and a cell for each entry from 1 on. */
static struct profile profile_of(const uint64_t *weights, const enum metric *metrics)
{
    struct profile profile = {.facts = json_object()};
    profile_start_metrics(&profile, 0);
    profile_add_metric(&profile, (struct metric_description){PEAK_MEMORY_NAME, "", UNIT_BYTES,
                                                             SCOPE_RANK, MERGE_MAX});
    ARRAY_ADD(profile.threads)->flags = THREAD_MAIN;
    ARRAY_ADD(profile.nodes)->address = MARKER_NOT_SAMPLED;
    for (uint32_t entry = 1; entry <= ENTRIES; entry++)
        *ARRAY_ADD(profile.cells) = (struct profile_cell){.node = 1,
                                                          .metric = metrics[entry - 1],
                                                          .samples = weights[entry - 1] / SAMPLE_NS,
                                                          .weight = weights[entry - 1],
                                                          .entry = entry};
    return profile;
}

static void spread(const struct epoch_log *log, struct profile *profile)
{
    struct stretch run = {START_NS, log->read_ns};
    epochs_spread(&(struct epoch_sources){.log = log, .run = run, .lives = &run}, profile);
}

/* What the cell has in the epochs that begin before this time. */
static double weight_before(const struct profile *profile, const struct epoch_log *log,
                            uint32_t cell, int64_t time_ns)
{
    double sum = 0;
    ARRAY_EACH (part, profile->epochs.weights)
        if (part->cell == cell && epoch_log_edge(log, part->epoch) < time_ns)
            sum += (double)part->weight;
    return sum;
}

static int64_t next_edge(const struct epoch_log *log)
{
    return epoch_log_edge(log, log->count);
}

START_TEST(epochs_cover_any_run_and_nest)
{
    srand48(_i);
    int64_t date_ns = random_date(), now_ns = START_NS;
    struct epoch_log log;
    epoch_log_start(&log, START_NS, date_ns);
    double total = 0;
    for (int i = 0; i < READINGS; i++) {
        /* Mostly on time, but also early for a save, or after a stall of any length. */
        now_ns = lrand48() % 4 ? next_edge(&log) : now_ns + (lrand48() << 10 >> lrand48() % 30);
        int64_t amount = lrand48() % 1000;
        log_growth(&log, 1 + lrand48() % ENTRIES, amount, now_ns);
        total += (double)amount;
        ck_assert(__builtin_popcountll(log.length_ns) == 1);
        ck_assert((log.first_edge_ns - START_NS + date_ns) % log.length_ns == 0);
        ck_assert(log.first_edge_ns <= START_NS && START_NS < epoch_log_edge(&log, 1));
        ck_assert(epoch_log_edge(&log, log.count - 1) <= now_ns && now_ns < next_edge(&log));
        ck_assert(log.count <= MAX_EPOCHS);
        ck_assert(log.count >= MAX_EPOCHS / 2 || now_ns - START_NS < 3 * NS_PER_SECOND);
    }
    double kept = 0;
    TABLE_EACH (epoch, log.epochs)
        ARRAY_EACH (growth, epoch->growths)
            kept += growth->amount;
    ck_assert_double_eq_tol(kept, total, 1e-4 * total);
    epoch_log_free(&log);
}
END_TEST

/* One entry after the other is the only one that grows. */
START_TEST(phases_keep_their_times_through_doublings_and_the_file)
{
    srand48(_i);
    struct epoch_log log;
    epoch_log_start(&log, START_NS, random_date());
    uint64_t weights[ENTRIES] = {0};
    int64_t begins[ENTRIES + 1] = {START_NS};
    for (uint32_t phase = 0; phase < ENTRIES; phase++) {
        for (long left = 1 + lrand48() % 100; left; left--) {
            int64_t length = next_edge(&log) - log.read_ns;
            weights[phase] += length;
            log_growth(&log, phase + 1, length, next_edge(&log));
        }
        begins[phase + 1] = log.read_ns;
    }
    struct profile written = profile_of(weights, (enum metric[ENTRIES]){METRIC_USER}), read = {0};
    spread(&log, &written);
    AUTO_BYTES struct bytes file = profile_encode(&written);
    ck_assert_ptr_null(profile_decode(&file, &read));
    ck_assert_ptr_null(profile_decode_epochs(&file, &read));
    for (uint32_t cell = 0; cell < ENTRIES; cell++) {
        ck_assert_double_eq(weight_before(&read, &log, cell, INT64_MAX), (double)weights[cell]);
        for (uint32_t epoch = 0; epoch < read.epochs.count; epoch++) {
            int64_t edge = epoch_log_edge(&log, epoch);
            int64_t truth = MAX(MIN(edge, begins[cell + 1]) - begins[cell], 0);
            ck_assert_double_eq_tol(weight_before(&read, &log, cell, edge), (double)truth,
                                    SAMPLE_NS / 2.0 + (double)log.length_ns / 32);
        }
    }
    profile_free(&written);
    profile_free(&read);
    epoch_log_free(&log);
}
END_TEST

/* Ten epochs of work, ten of a wait that is logged only at its end, and ten that nothing logs. */
START_TEST(time_that_is_logged_late_or_never_goes_where_it_passed)
{
    struct epoch_log log;
    epoch_log_start(&log, START_NS, INT64_C(1) << 60);
    int64_t third = 10 * log.length_ns;
    for (int i = 0; i < 30; i++)
        log_growth(&log, i < 10 ? 1 : 2,
                   i < 10    ? log.length_ns
                   : i == 19 ? third
                             : 0,
                   next_edge(&log));
    struct profile profile =
        profile_of((uint64_t[ENTRIES]){third, third, third},
                   (enum metric[ENTRIES]){METRIC_USER, METRIC_OFF_CPU, METRIC_OFF_CPU});
    spread(&log, &profile);
    for (uint32_t cell = 0; cell < 3; cell++)
        for (int thirds = 1; thirds <= 3; thirds++)
            ck_assert_double_eq_tol(weight_before(&profile, &log, cell, START_NS + thirds * third),
                                    (int)cell < thirds ? (double)third : 0, 1e-4 * (double)third);
    profile_free(&profile);
    epoch_log_free(&log);
}
END_TEST

/* Six epochs of brief waits, which are logged only after four of work. */
START_TEST(pooled_waits_go_back_past_the_work_behind_them)
{
    struct epoch_log log;
    epoch_log_start(&log, START_NS, INT64_C(1) << 60);
    int64_t waits = 6 * log.length_ns, work = 4 * log.length_ns;
    for (int i = 0; i < 10; i++) {
        if (i == 9)
            log_growth(&log, 2, waits, log.read_ns);
        log_growth(&log, 1, i < 6 ? 0 : log.length_ns, next_edge(&log));
    }
    struct profile profile = profile_of((uint64_t[ENTRIES]){work, waits},
                                        (enum metric[ENTRIES]){METRIC_USER, METRIC_OFF_CPU});
    spread(&log, &profile);
    ck_assert_double_eq_tol(weight_before(&profile, &log, 1, START_NS + waits), (double)waits,
                            1e-4 * (double)waits);
    profile_free(&profile);
    epoch_log_free(&log);
}
END_TEST

TEST_GROUP(epochs)
{
    tcase_add_loop_test(tests, epochs_cover_any_run_and_nest, 0, 10);
    tcase_add_loop_test(tests, phases_keep_their_times_through_doublings_and_the_file, 0, 10);
    tcase_add_test(tests, time_that_is_logged_late_or_never_goes_where_it_passed);
    tcase_add_test(tests, pooled_waits_go_back_past_the_work_behind_them);
}
