/* The ledger and the pacing of waits, on made-up threads. */
#include "launcher/events/thread_event.h"
#include "launcher/watch/wait_pacing.h"
#include "tests/unit/suites.h"

#define US INT64_C(1000)
#define MS NS_PER_MS

enum { SITES = 6, WORK_SITE = SITES - 1, SEEDS = 20, BELL_DELAY_NS = 80 * US, ROUND_NS = 100 * MS };

enum activity { RUNNING, BLOCKED, WOKEN, PREEMPTED };

struct stretch {
    enum activity activity;
    uint32_t site;
    int64_t end_ns;
};

struct times {
    int64_t blocked[SITES];
    int64_t queued[SITES];
};

struct simulation {
    ARRAY(struct stretch) life;
    struct times truth, charged; /* site 0 has what got no stack */
    struct wait_ledger ledger;
    struct wait_pace pace;
    size_t at;              /* the stretch of the latest look */
    struct schedule before; /* the scheduler's totals at its start */
    double slowing;         /* by how much the rate has fallen */
    unsigned looks;
};

static int64_t start_of(const struct simulation *thread, size_t index)
{
    return index ? thread->life.items[index - 1].end_ns : 0;
}

static int64_t lifetime(const struct simulation *thread)
{
    return start_of(thread, thread->life.count);
}

static void add(struct simulation *thread, enum activity activity, uint32_t site, int64_t length)
{
    int64_t end = lifetime(thread) + length;
    *ARRAY_ADD(thread->life) = (struct stretch){activity, site, end};
    thread->truth.blocked[site] += activity == BLOCKED ? length : 0;
    thread->truth.queued[site] += activity == WOKEN || activity == PREEMPTED ? length : 0;
}

static void work(struct simulation *thread, int64_t length)
{
    add(thread, RUNNING, WORK_SITE, length);
}

static void wait_at(struct simulation *thread, uint32_t site, int64_t length, int64_t for_core)
{
    add(thread, BLOCKED, site, length);
    if (for_core)
        add(thread, WOKEN, site, for_core);
    work(thread, 5 * US);
}

static void be_preempted(struct simulation *thread, int64_t length)
{
    add(thread, PREEMPTED, WORK_SITE, length);
    work(thread, 5 * US);
}

static int64_t between(int64_t least, int64_t most)
{
    return least + (int64_t)(drand48() * (double)(most - least));
}

static void log_switch(struct switches *switches, int64_t time_ns, enum activity next)
{
    if (next == WOKEN)
        return;
    if (switches->count == MOST_SWITCHES_READ) {
        memmove(switches->items, &switches->items[1], --switches->count * sizeof *switches->items);
        switches->overwritten++;
    }
    switches->items[switches->count++] =
        (struct context_switch){time_ns, next == RUNNING   ? SWITCH_IN
                                         : next == BLOCKED ? SWITCH_BLOCKED
                                                           : SWITCH_PREEMPTED};
}

static unsigned slowdown_of(const struct simulation *thread)
{
    return (unsigned)wait_pace_long_run_slowdown(&thread->pace, &thread->ledger, thread->slowing);
}

/* Moves on to `now`, and returns what the kernel would say then. */
static struct wait_look advance(struct simulation *thread, int64_t now, struct switches *switches)
{
    const struct stretch *life = thread->life.items;
    for (; thread->at + 1 < thread->life.count && life[thread->at].end_ns <= now; thread->at++) {
        enum activity ended = life[thread->at].activity, next = life[thread->at + 1].activity;
        int64_t length = life[thread->at].end_ns - start_of(thread, thread->at);
        thread->before.cpu_ns += ended == RUNNING ? length : 0;
        thread->before.queued_ns += ended == WOKEN || ended == PREEMPTED ? length : 0;
        thread->before.blocks += next == BLOCKED;
        thread->before.preemptions += next == PREEMPTED;
        if (ended != next)
            log_switch(switches, life[thread->at].end_ns, next);
    }
    struct wait_look look = {now, thread->before, .first_sample.node = WORK_SITE,
                             .brief_ns = BRIEF_WAIT_NS * slowdown_of(thread)};
    if (life[thread->at].activity == RUNNING)
        look.schedule.cpu_ns += now - start_of(thread, thread->at);
    return look;
}

static struct wait_site visible_site(const struct simulation *thread)
{
    const struct stretch *now = &thread->life.items[thread->at];
    return (struct wait_site){.node = now->activity == BLOCKED ? now->site : 0};
}

static void finish_look(struct simulation *thread, const struct wait_look *look,
                        struct wait_charges *charges, int64_t elapsed)
{
    wait_ledger_settle(&thread->ledger, look, thread->ledger.until_ns == lifetime(thread), charges);
    ck_assert_uint_le(charges->count, MOST_CHARGES);
    ARRAY_EACH (charge, *charges) {
        if (charge->blocked_ns < 0 || charge->queued_ns < 0)
            ck_abort_msg("a charge is negative");
        thread->charged.blocked[charge->site.node] += charge->blocked_ns;
        thread->charged.queued[charge->site.node] += charge->queued_ns;
    }
    wait_pace_update(&thread->pace, &thread->ledger, elapsed, slowdown_of(thread), false);
    thread->looks++;
}

static int64_t next_ring(const struct simulation *thread)
{
    for (size_t i = thread->at + 1; i < thread->life.count; i++)
        if (thread->life.items[i].activity == BLOCKED ||
            thread->life.items[i].activity == PREEMPTED)
            return start_of(thread, i) + BELL_DELAY_NS;
    return INT64_MAX;
}

static void watch_with_log(struct simulation *thread)
{
    struct wait_ledger *ledger = &thread->ledger;
    *ledger = wait_ledger_start(0);
    thread->pace = wait_pace_start(0);
    for (int64_t before = 0, now; before < lifetime(thread); before = now) {
        bool has_bell = wait_pace_wants_bell(&thread->pace, ledger);
        now = has_bell ? MIN(next_ring(thread), before + ROUND_NS * (int64_t)thread->slowing)
                       : before + varied(LOOK_INTERVAL_NS * slowdown_of(thread));
        now = MIN(now, lifetime(thread));
        struct switches switches = {0};
        struct wait_charges charges = {0};
        struct wait_look look = advance(thread, now, &switches);
        look.is_sample = !has_bell;
        wait_ledger_enter_switches(ledger, &look, &switches, &charges);
        if (wait_ledger_needs_site(ledger) && switches.count)
            wait_ledger_found(ledger, visible_site(thread), has_bell ? 0 : now - before);
        if (!switches.count && visible_site(thread).node)
            wait_ledger_charge_so_far(ledger, &charges);
        finish_look(thread, &look, &charges, now - before);
    }
}

static void watch_by_polls(struct simulation *thread)
{
    thread->ledger = wait_ledger_start(0);
    thread->pace = wait_pace_start(0);
    for (int64_t before = 0, now; before < lifetime(thread); before = now) {
        int64_t interval = wait_pace_poll_interval(&thread->pace, before, LOOK_INTERVAL_NS, true);
        now = MIN(before + varied(interval), lifetime(thread));
        struct switches unread = {0};
        struct wait_charges charges = {0};
        struct wait_look look = advance(thread, now, &unread);
        look.is_sample = !wait_pace_is_backed_off(interval, LOOK_INTERVAL_NS);
        struct wait_site site = visible_site(thread);
        wait_ledger_enter_poll(&thread->ledger, &look, site.node, site, &charges);
        finish_look(thread, &look, &charges, now - before);
    }
}

static int64_t sum(const int64_t *by_site)
{
    int64_t total = 0;
    for (int site = 0; site < SITES; site++)
        total += by_site[site];
    return total;
}

static double error_at(const struct simulation *thread, uint32_t site)
{
    int64_t truth = thread->truth.blocked[site] + thread->truth.queued[site];
    return (double)(thread->charged.blocked[site] + thread->charged.queued[site]) / (double)truth -
           1;
}

static struct simulation simulation_start(int seed)
{
    struct simulation thread = {.slowing = 1};
    srand48(seed);
    work(&thread, between(1 * US, 5 * MS));
    return thread;
}

static void add_burst(struct simulation *thread, int count, int64_t longest)
{
    while (count--)
        wait_at(thread, 1, between(longest / 2, longest), 0);
}

static void add_anything(struct simulation *thread)
{
    switch (lrand48() % 6) {
    case 0:
        work(thread, between(10 * US, 3000 * MS));
        break;
    case 1:
        wait_at(thread, 1, between(5 * MS, 3000 * MS), 0);
        break;
    case 2:
        add_burst(thread, (int)between(1, 5000), 6 * US);
        break;
    case 3:
        add_burst(thread, (int)between(1, 300), 1 * MS);
        break;
    case 4:
        be_preempted(thread, between(10 * US, 200 * MS));
        break;
    default:
        wait_at(thread, 1, between(10 * US, 20 * MS), between(10 * US, 200 * MS));
    }
}

START_TEST(one_wait_is_right_whatever_surrounds_it)
{
    struct simulation thread = simulation_start(_i);
    for (uint32_t site = 2; site < WORK_SITE; site++) {
        for (int64_t left = between(0, 4); left; left--)
            add_anything(&thread);
        wait_at(&thread, site, lrand48() % 2 ? 5 * MS : between(5 * MS, 500 * MS), 0);
    }
    add_anything(&thread);
    watch_with_log(&thread);
    for (uint32_t site = 2; site < WORK_SITE; site++)
        ck_assert_double_eq_tol(error_at(&thread, site), 0, 0.05);
    free(thread.life.items);
}

START_TEST(no_moment_is_charged_twice_or_forgotten)
{
    struct simulation thread = simulation_start(_i);
    for (int i = 0; i < 30; i++)
        add_anything(&thread);
    work(&thread, 30 * MS);
    (_i % 2 ? watch_with_log : watch_by_polls)(&thread);
    int64_t off = sum(thread.truth.blocked) + sum(thread.truth.queued);
    int64_t entered = thread.ledger.blocked_ns + thread.ledger.queued_ns;
    ck_assert_double_eq_tol((double)entered / (double)off, 1, _i % 2 ? 0.002 : 0.03);
    ck_assert_int_le(sum(thread.charged.blocked), thread.ledger.blocked_ns + 10 * US);
    ck_assert_int_le(sum(thread.charged.queued), thread.ledger.queued_ns + 10 * US);
    ck_assert_int_eq(thread.charged.blocked[WORK_SITE], 0);
    free(thread.life.items);
}

static const struct {
    int64_t work_ns, waits_ns[3];
    bool is_crowded;
} brief_mixes[] = {
    {500 * US, {300 * US, 900 * US, 50 * US}, false},
    {10 * US, {1000 * US, 1000 * US, 1000 * US}, false},
    {4 * MS, {60 * US, 4000 * US, 200 * US}, false},
    {1 * MS, {100 * US, 3000 * US, 700 * US}, true},
};

static struct simulation mix_brief_waits(int mix)
{
    struct simulation thread = simulation_start(mix);
    for (int round = 0; round < 20000; round++) {
        work(&thread, brief_mixes[mix].work_ns);
        for (uint32_t i = 0; i < 3; i++) {
            bool is_queued = brief_mixes[mix].is_crowded && lrand48() % 8 == 0;
            wait_at(&thread, 1 + i, brief_mixes[mix].waits_ns[i],
                    is_queued ? between(US, 3 * MS) : 0);
        }
    }
    return thread;
}

START_TEST(brief_waits_have_no_bias)
{
    struct simulation thread = mix_brief_waits(_i);
    watch_with_log(&thread);
    /* The log does not say which of several waits had to wait for a core. */
    for (uint32_t site = 1; site <= 3; site++)
        ck_assert_double_eq_tol(error_at(&thread, site), 0,
                                brief_mixes[_i].is_crowded ? 0.2 : 0.04);
    ck_assert_int_lt(thread.looks, 410 * lifetime(&thread) / NS_PER_SECOND);
    free(thread.life.items);
}

START_TEST(brief_waits_have_no_bias_without_a_log)
{
    struct simulation thread = mix_brief_waits(_i);
    watch_by_polls(&thread);
    for (uint32_t site = 1; site <= 3; site++)
        ck_assert_double_eq_tol(error_at(&thread, site), 0, 0.12);
    free(thread.life.items);
}

START_TEST(equal_waits_after_work_read_the_same_without_a_log)
{
    struct simulation thread = simulation_start(_i);
    for (int round = 0; round < 20; round++) {
        work(&thread, 120 * MS);
        wait_at(&thread, 1, 40 * MS, 0);
        wait_at(&thread, 2, 40 * MS, 0);
    }
    watch_by_polls(&thread);
    ck_assert_double_eq_tol(error_at(&thread, 1), 0, 0.05);
    ck_assert_double_eq_tol(error_at(&thread, 2), 0, 0.05);
    free(thread.life.items);
}

START_TEST(waits_for_a_core_go_to_the_stack_that_waited)
{
    struct simulation thread = simulation_start(0);
    be_preempted(&thread, 300 * MS);
    wait_at(&thread, 1, 20 * MS, 400 * MS);
    wait_at(&thread, 2, 20 * MS, 0);
    watch_with_log(&thread);
    for (int site = 0; site < SITES; site++) {
        ck_assert_double_eq_tol(thread.charged.blocked[site], thread.truth.blocked[site], US);
        ck_assert_double_eq_tol(thread.charged.queued[site], thread.truth.queued[site], US);
    }
    free(thread.life.items);
}

START_TEST(a_wait_that_was_missed_goes_to_no_other_stack)
{
    struct wait_ledger ledger = wait_ledger_start(0);
    struct wait_charges charges = {0};
    struct switches missed_and_found = {
        .count = 3,
        .items = {{MS, SWITCH_BLOCKED}, {21 * MS, SWITCH_IN}, {22 * MS, SWITCH_BLOCKED}}};
    wait_ledger_enter_switches(&ledger, &(struct wait_look){.now_ns = 23 * MS}, &missed_and_found,
                               &charges);
    wait_ledger_found(&ledger, (struct wait_site){.node = 1}, 0);
    wait_ledger_enter_switches(&ledger, &(struct wait_look){.now_ns = 50 * MS},
                               &(struct switches){.count = 1, .items = {{32 * MS, SWITCH_IN}}},
                               &charges);
    wait_ledger_settle(&ledger, &(struct wait_look){0}, true, &charges);
    ck_assert_uint_eq(charges.count, 1);
    ck_assert_int_eq(charges.items[0].blocked_ns, 10 * MS);
    ck_assert_int_eq(ledger.blocked_ns, 30 * MS);
}

static const struct {
    int64_t last_sample_ns;
    bool blocks_next;
    uint32_t charged;
} neighbours[] = {{1 * MS, false, 2}, {11 * MS, false, 2}, {1 * MS, true, 2}, {11 * MS, true, 1}};

/* The thread wakes at 10 ms and is preempted at 12. Its last sample has node 1, and its next
 * node 2. */
START_TEST(a_preemption_goes_to_a_sample_of_the_same_work)
{
    struct wait_ledger ledger = wait_ledger_start(0);
    struct wait_charges charges = {0};
    struct switches woken = {.count = 2, .items = {{2 * MS, SWITCH_BLOCKED}, {10 * MS, SWITCH_IN}}};
    struct switches preempted = {
        .count = 2 + neighbours[_i].blocks_next,
        .items = {{12 * MS, SWITCH_PREEMPTED}, {50 * MS, SWITCH_IN}, {51 * MS, SWITCH_BLOCKED}}};
    struct wait_look look = {10 * MS, .last_sample.node = 1,
                             .last_sample_ns = neighbours[_i].last_sample_ns};
    wait_ledger_enter_switches(&ledger, &look, &woken, &charges);
    look.now_ns = 52 * MS;
    wait_ledger_enter_switches(&ledger, &look, &preempted, &charges);
    wait_ledger_settle(&ledger, &look, false, &charges);
    look.first_sample.node = 2;
    wait_ledger_settle(&ledger, &look, false, &charges);
    ck_assert_uint_eq(charges.count, 1);
    ck_assert_uint_eq(charges.items[0].site.node, neighbours[_i].charged);
    ck_assert_int_eq(charges.items[0].queued_ns, 38 * MS);
}

START_TEST(yields_take_their_own_time_from_the_preemptions)
{
    struct wait_ledger ledger = wait_ledger_start(0);
    struct wait_charges charges = {0};
    struct switches two = {.count = 4,
                           .items = {{1 * MS, SWITCH_PREEMPTED},
                                     {4 * MS, SWITCH_IN},
                                     {5 * MS, SWITCH_PREEMPTED},
                                     {6 * MS, SWITCH_IN}}};
    struct wait_look look = {7 * MS, .first_sample.node = 1, .yielded_ns = 3 * MS,
                             .yield_site.node = 2};
    wait_ledger_enter_switches(&ledger, &look, &two, &charges);
    wait_ledger_settle(&ledger, &look, false, &charges);
    ck_assert_uint_eq(charges.count, 2);
    ARRAY_EACH (charge, charges)
        ck_assert_int_eq(charge->queued_ns, charge->site.node == 2 ? 3 * MS : 1 * MS);
}

START_TEST(a_calm_thread_costs_only_its_waits_and_the_rounds)
{
    struct simulation thread = simulation_start(0);
    add_burst(&thread, 20000, 6 * US);
    for (int i = 0; i < 10; i++) {
        work(&thread, 1000 * MS);
        wait_at(&thread, 2, 1000 * MS, 0);
    }
    watch_with_log(&thread);
    ck_assert_int_lt(thread.looks, lifetime(&thread) / ROUND_NS + 100);
    ck_assert(!wait_pace_is_frantic(&thread.pace));
    free(thread.life.items);
}

/* A daemon takes the core 50 times a second. */
static void work_beside_daemon(struct simulation *thread, int seconds)
{
    for (int i = 0; i < 50 * seconds; i++) {
        work(thread, 20 * MS);
        be_preempted(thread, 30 * US);
    }
}

START_TEST(a_long_run_that_only_computes_gets_fewer_looks_than_samples)
{
    struct simulation thread = simulation_start(_i);
    thread.slowing = 25;
    wait_at(&thread, 1, 30 * MS, 0);
    work_beside_daemon(&thread, 100);
    watch_with_log(&thread);
    ck_assert_int_lt(thread.looks, 100 * 4);
    ck_assert_int_eq(thread.charged.queued[WORK_SITE], thread.truth.queued[WORK_SITE]);
    free(thread.life.items);
}

/* Only the first can slip through. */
START_TEST(waits_that_begin_late_in_a_long_run_bring_the_looks_back)
{
    struct simulation thread = simulation_start(_i);
    thread.slowing = 25;
    work_beside_daemon(&thread, 50);
    for (int i = 0; i < 10; i++) {
        wait_at(&thread, 2, 130 * MS, 0);
        work_beside_daemon(&thread, 10);
    }
    watch_with_log(&thread);
    ck_assert_int_ge(thread.charged.blocked[2], 9 * 130 * MS);
    ck_assert_int_eq(thread.ledger.blocked_ns, 10 * 130 * MS);
    free(thread.life.items);
}

START_TEST(only_a_lasting_frenzy_loses_its_log)
{
    struct simulation thread = simulation_start(0);
    add_burst(&thread, _i ? 20000 : 700, 6 * US);
    watch_with_log(&thread);
    ck_assert(wait_pace_is_frantic(&thread.pace));
    ck_assert_int_eq(wait_pace_wants_log(&thread.pace), !_i);
    free(thread.life.items);
}

START_TEST(more_threads_get_no_more_looks_than_four)
{
    for (unsigned busy = 0; busy < 5000; busy++)
        ck_assert(wait_pace_crowd_slowdown(busy) >= 1 &&
                  busy <= 4 * wait_pace_crowd_slowdown(busy));
}

TEST_GROUP(waits)
{
    tcase_add_loop_test(tests, one_wait_is_right_whatever_surrounds_it, 0, 5 * SEEDS);
    tcase_add_loop_test(tests, no_moment_is_charged_twice_or_forgotten, 0, SEEDS);
    ADD_FOR_EACH(tests, brief_waits_have_no_bias, brief_mixes);
    tcase_add_loop_test(tests, brief_waits_have_no_bias_without_a_log, 0, 3);
    tcase_add_loop_test(tests, equal_waits_after_work_read_the_same_without_a_log, 0, SEEDS);
    tcase_add_loop_test(tests, only_a_lasting_frenzy_loses_its_log, 0, 2);
    tcase_add_test(tests, waits_for_a_core_go_to_the_stack_that_waited);
    tcase_add_test(tests, a_wait_that_was_missed_goes_to_no_other_stack);
    ADD_FOR_EACH(tests, a_preemption_goes_to_a_sample_of_the_same_work, neighbours);
    tcase_add_test(tests, yields_take_their_own_time_from_the_preemptions);
    tcase_add_test(tests, a_calm_thread_costs_only_its_waits_and_the_rounds);
    tcase_add_loop_test(tests, a_long_run_that_only_computes_gets_fewer_looks_than_samples, 0, 3);
    tcase_add_loop_test(tests, waits_that_begin_late_in_a_long_run_bring_the_looks_back, 0, SEEDS);
    tcase_add_test(tests, more_threads_get_no_more_looks_than_four);
}
