/* Balancing and pauses, on made-up runs. */
#include "launcher/accounting/pauses.h"
#include "tests/unit/suites.h"

#define MS NS_PER_MS

enum { SEEDS = 100, MOST_THREADS = 5, STACKS = 3, PAUSED_NODE = STACKS + 1, ROUNDING_NS = 100 };

static struct run run;
static struct profile profile;

static int64_t up_to(int64_t most)
{
    return (int64_t)(drand48() * (double)most);
}

static void start_run(int64_t wall_ns)
{
    run = (struct run){.start_ns = NS_PER_SECOND, .end_ns = NS_PER_SECOND + wall_ns};
    run.segment.period_ns = run.segment.first_period_ns = 4 * MS;
    run.watch.segment = &run.segment;
    run.watch.events = &run.events;
    profile = (struct profile){0};
    profile_start_metrics(&profile, 0);
    for (int i = 0; i < STACKS; i++)
        *ARRAY_ADD(profile.nodes) = (struct profile_node){0, 1, i};
    *ARRAY_ADD(profile.nodes) = (struct profile_node){0, 0, MARKER_PAUSED};
}

static void end_run(void)
{
    ARRAY_EACH (thread, run.watch.threads)
        free(*thread);
    free(run.watch.threads.items);
    profile_free(&profile);
}

static struct watched_thread *add_thread(int64_t lifetime_ns, int64_t cpu_ns)
{
    struct watched_thread *thread = xcalloc(1, sizeof *thread + sizeof(struct thread_event));
    *ARRAY_ADD(run.watch.threads) = thread;
    thread->copy.id = thread->copy.tid = (int32_t)run.watch.threads.count;
    thread->copy.pid = 1;
    thread->copy.flags = SLOT_HAS_TIMER;
    thread->copy.start_ns = run.start_ns;
    thread->copy.tally.ticked_cpu_ns = cpu_ns;
    thread->end_ns = run.start_ns + lifetime_ns;
    thread->waits.is_measured = true;
    return thread;
}

/* For the latest thread. */
static void add_cell(uint32_t node, enum metric metric, int64_t weight)
{
    *ARRAY_ADD(profile.cells) = (struct profile_cell){.node = node,
                                                      .thread = run.watch.threads.count - 1,
                                                      .metric = metric,
                                                      .samples = 1,
                                                      .weight = weight};
}

enum { ANY = -1 };

/* `thread` counts from 1, and the pool is 0. A marker's `node` is FIRST_NAMED_FRAME more. */
static double total(int thread, int metric, int node)
{
    double sum = 0;
    ARRAY_EACH (cell, profile.cells) {
        const struct profile_node *frame = &profile.nodes.items[cell->node - 1];
        int number = frame->module ? (int)cell->node : FIRST_NAMED_FRAME + (int)frame->address;
        if ((thread == ANY || (int)profile.threads.items[cell->thread].tid == thread) &&
            (metric == ANY || (int)cell->metric == metric) && (node == ANY || number == node))
            sum += (double)cell->weight;
    }
    return sum;
}

static double marked(int thread, enum marker marker)
{
    return total(thread, ANY, FIRST_NAMED_FRAME + (int)marker);
}

/* Its samples may be far too few or too many, and some of its waits have no stack. */
static void add_random_thread(int64_t wall_ns, bool has_pauses)
{
    int64_t lifetime = wall_ns / 2 + up_to(wall_ns / 2), cpu = 50 * MS + up_to(lifetime - 50 * MS);
    struct watched_thread *thread = add_thread(lifetime, cpu);
    struct waits *waits = &thread->waits;
    waits->ledger.blocked_ns = up_to(lifetime - cpu);
    waits->ledger.queued_ns = up_to(lifetime - cpu - waits->ledger.blocked_ns);
    thread->copy.tally.deaf_ns = lrand48() % 4 ? 0 : up_to(cpu);
    thread->events[CLOCK_EVENT].count.value = lrand48() % 2 ? cpu : 0;
    for (uint32_t node = 1; node <= (has_pauses ? PAUSED_NODE : STACKS); node++) {
        int64_t blocked = up_to(waits->ledger.blocked_ns - waits->placed_blocked_ns);
        int64_t queued = up_to(waits->ledger.queued_ns - waits->placed_queued_ns);
        waits->placed_blocked_ns += blocked;
        waits->placed_queued_ns += queued;
        add_cell(node, METRIC_OFF_CPU, blocked + queued);
        add_cell(node, METRIC_USER, up_to(cpu / 2));
        add_cell(node, METRIC_KERNEL, lrand48() % 2 ? up_to(cpu / 4) : 0);
    }
}

START_TEST(rows_add_up_to_the_clocks)
{
    srand48(_i);
    int64_t wall = 200 * MS + up_to(100 * NS_PER_SECOND);
    start_run(wall);
    for (int64_t left = 1 + up_to(MOST_THREADS); left; left--)
        add_random_thread(wall, false);
    int64_t unsampled = up_to(wall), all_cpu = unsampled;
    ARRAY_EACH (thread, run.watch.threads)
        all_cpu += thread_cpu_ns(*thread);
    run.child.usage.ru_utime =
        (struct timeval){all_cpu / NS_PER_SECOND, all_cpu % NS_PER_SECOND / 1000};
    balance_profile(&run, run.watch.threads.items[0], &profile);
    balance_set_waiting_apart(&profile);

    ck_assert_double_eq_tol(total(1, ANY, ANY), wall, ROUNDING_NS);
    ck_assert_double_eq_tol(marked(0, MARKER_NOT_SAMPLED), unsampled, 1000 + ROUNDING_NS);
    ck_assert_double_eq(total(ANY, METRIC_OFF_CPU, ANY), total(1, METRIC_OFF_CPU, ANY));
    ARRAY_EACH (entry, run.watch.threads) {
        const struct watched_thread *thread = *entry;
        const struct wait_ledger *ledger = &thread->waits.ledger;
        int tid = thread->copy.tid;
        ck_assert_double_eq_tol(total(tid, METRIC_USER, ANY) + total(tid, METRIC_KERNEL, ANY),
                                thread_cpu_ns(thread), ROUNDING_NS);
        ck_assert_double_eq_tol(marked(tid, MARKER_BLOCKED),
                                ledger->blocked_ns - thread->waits.placed_blocked_ns, ROUNDING_NS);
        ck_assert_double_eq_tol(total(tid, METRIC_FIRST_COUNTER, ANY),
                                tid == 1 ? 0 : ledger->blocked_ns + ledger->queued_ns, ROUNDING_NS);
    }
    ck_assert_int_eq(!profile_find_metric(&profile, WAITING_METRIC_NAME),
                     run.watch.threads.count == 1);
    end_run();
}

START_TEST(rows_add_up_to_the_recorded_time)
{
    srand48(_i);
    int64_t wall = 200 * MS + up_to(100 * NS_PER_SECOND), paused = up_to(wall);
    start_run(wall);
    for (int64_t left = 1 + up_to(MOST_THREADS); left; left--)
        add_random_thread(wall, true);
    struct watched_thread *main = run.watch.threads.items[0];
    recording_switch(&main->copy.recording, false, run.start_ns);
    recording_switch(&main->copy.recording, true, run.start_ns + paused);
    struct balance balance = balance_profile(&run, main, &profile);
    ck_assert_int_eq(pauses_remove(&run, main, &profile, &balance), paused);
    ck_assert_double_eq_tol(total(1, ANY, ANY), wall - paused, ROUNDING_NS);
    ck_assert_double_eq(total(ANY, ANY, FIRST_NAMED_FRAME + MARKER_PAUSED), 0);
    end_run();
}

static const struct {
    int64_t sampled_ms, scaled_ms, not_sampled_ms;
} gaps[] = {{1000, 1000, 0}, {900, 1000, 0}, {1100, 1000, 0}, {700, 700, 300}, {0, 0, 1000}};

START_TEST(a_small_gap_is_spread_and_a_large_one_named)
{
    start_run(1000 * MS);
    struct watched_thread *main = add_thread(1000 * MS, 1000 * MS);
    add_cell(1, METRIC_USER, gaps[_i].sampled_ms * MS / 4);
    add_cell(2, METRIC_USER, gaps[_i].sampled_ms * MS * 3 / 4);
    balance_profile(&run, main, &profile);
    ck_assert_double_eq_tol(total(1, ANY, 1), gaps[_i].scaled_ms * MS * 0.25, ROUNDING_NS);
    ck_assert_double_eq_tol(total(1, ANY, 2), gaps[_i].scaled_ms * MS * 0.75, ROUNDING_NS);
    ck_assert_double_eq_tol(marked(1, MARKER_NOT_SAMPLED), gaps[_i].not_sampled_ms * MS,
                            ROUNDING_NS);
    end_run();
}

START_TEST(time_off_the_cpu_without_a_stack_is_named_by_its_cause)
{
    bool is_measured = _i;
    start_run(1000 * MS);
    struct watched_thread *main = add_thread(900 * MS, 100 * MS);
    add_cell(1, METRIC_USER, 100 * MS);
    add_cell(2, METRIC_OFF_CPU, 500 * MS);
    main->waits = (struct waits){
        .ledger.blocked_ns = 700 * MS, .placed_blocked_ns = 500 * MS, .is_measured = is_measured};
    balance_profile(&run, main, &profile);
    ck_assert_double_eq(total(1, ANY, 2), 500 * MS);
    ck_assert_double_eq(marked(1, MARKER_BLOCKED), (is_measured ? 200 : 300) * MS);
    ck_assert_double_eq(marked(1, MARKER_WAITING_FOR_CORE), (is_measured ? 100 : 0) * MS);
    ck_assert_double_eq(marked(1, MARKER_OUTSIDE_PROGRAM), 100 * MS);
    end_run();
}

TEST_GROUP(accounting)
{
    tcase_add_loop_test(tests, rows_add_up_to_the_clocks, 0, SEEDS);
    tcase_add_loop_test(tests, rows_add_up_to_the_recorded_time, 0, SEEDS);
    ADD_FOR_EACH(tests, a_small_gap_is_spread_and_a_large_one_named, gaps);
    tcase_add_loop_test(tests, time_off_the_cpu_without_a_stack_is_named_by_its_cause, 0, 2);
}
