#include "launcher/accounting/balance.h"

#include "launcher/events/throttle.h"

/* How far samples may be scaled up. Where the kernel is not sampled, a gap is probably kernel time,
 * and must not be spread over the user's code. */
static const double MOST_SCALE = 1.25, MOST_SCALE_WITHOUT_KERNEL = 1.05;

static const double MOST_KERNEL_SCALE = 2;

static const double WELL_SAMPLED_SHARE = 0.9;

/* A thread that ran for fewer periods was hit or missed by luck. Scaling each to its own CPU time
 * would lose the time of all that were missed, so their samples stay as they are. */
enum { BRIEF_PERIODS = 10, SLACK_PERIODS = 3, LONGEST_TICK_NS = 4 * NS_PER_MS };

struct account {
    double own[METRIC_COUNT];
    double samples[METRIC_COUNT];
    double factors[METRIC_COUNT];
};

struct books {
    const struct run *run;
    struct profile *profile;
    struct account *accounts;
    uint32_t pool;
    size_t sampled_cells;
    uint32_t marker_nodes[MARKER_COUNT];
    double pool_correction[METRIC_COUNT];
    double unsampled_counts[MAX_COUNTERS];
    double stalled_ns;
};

static void add_row(struct books *books, uint32_t thread, enum marker marker, enum metric metric,
                    double weight)
{
    if (weight < 1)
        return;
    if (!books->marker_nodes[marker]) {
        ARRAY_ADD(books->profile->nodes)->address = marker;
        books->marker_nodes[marker] = books->profile->nodes.count;
    }
    *ARRAY_ADD(books->profile->cells) = (struct profile_cell){.node = books->marker_nodes[marker],
                                                              .thread = thread,
                                                              .metric = metric,
                                                              .weight = (uint64_t)weight};
}

static double sampled(const struct books *books, uint32_t index, enum metric metric)
{
    const struct shm_tally *tally = &books->run->watch.threads.items[index]->copy.tally;
    return books->accounts[index].own[metric] + (double)tally->pooled[metric] +
           (double)tally->overflowed[metric];
}

static double factor_towards(double target, double sampled_weight, double most, double slack)
{
    return sampled_weight > 0 && target <= sampled_weight * most + slack ? target / sampled_weight
                                                                         : 1;
}

static void balance_cpu(struct books *books, uint32_t index, bool is_main)
{
    const struct watched_thread *thread = books->run->watch.threads.items[index];
    const struct shm_tally *tally = &thread->copy.tally;
    double period = (double)MAX(watch_period_of(&books->run->watch, thread), LONGEST_TICK_NS);
    double cpu = (double)thread_cpu_ns(thread);
    if (!is_main && cpu < BRIEF_PERIODS * period)
        return;
    /* No sample stands for what follows the last tick, such as freeing the memory at exit. */
    double covered =
        tally->ticked_cpu_ns ? MAX((double)tally->ticked_cpu_ns - (double)tally->deaf_ns, 0) : cpu;
    bool has_kernel = (thread->copy.flags & SLOT_HAS_TIMER) || thread->events[0].samples_kernel;
    double weight = sampled(books, index, METRIC_USER) + sampled(books, index, METRIC_KERNEL);
    double factor =
        factor_towards(covered, weight, has_kernel ? MOST_SCALE : MOST_SCALE_WITHOUT_KERNEL,
                       SLACK_PERIODS * period);
    /* A thread that a timer wakes in step with the ticks is charged a whole tick for each moment
     * in the kernel. So a large excess is the kernel time's. */
    double user = sampled(books, index, METRIC_USER), kernel = weight - user;
    double user_factor = user > 0 ? MAX(factor, MIN(1 / MOST_SCALE, covered / user)) : factor;
    /* A thread that yields a shared core, as a waiting MPI rank does, is seldom in the kernel at a
     * tick. The perf clock has no such bias, so a shortfall is the kernel time's first. */
    if (factor > 1 && user > 0 && thread->events[CLOCK_EVENT].count.value)
        user_factor = MAX((weight * factor - kernel * MOST_KERNEL_SCALE) / user, 1);
    books->accounts[index].factors[METRIC_USER] = user_factor;
    books->accounts[index].factors[METRIC_KERNEL] =
        kernel > 0 ? MAX(weight * factor - user * user_factor, 0) / kernel : factor;
    add_row(books, index, MARKER_NOT_SAMPLED, METRIC_USER, cpu - weight * factor);
}

static double blocked_without_stack(const struct waits *waits)
{
    return (double)MAX(waits->ledger.blocked_ns - waits->placed_blocked_ns, 0);
}

/* Nothing tells exactly when such a thread began and ended, so only its known waits count. */
static void balance_waits(struct books *books, uint32_t index)
{
    const struct waits *waits = &books->run->watch.threads.items[index]->waits;
    add_row(books, index, MARKER_BLOCKED, METRIC_OFF_CPU, blocked_without_stack(waits));
    add_row(books, index, MARKER_WAITING_FOR_CORE, METRIC_OFF_CPU,
            (double)(waits->ledger.queued_ns - waits->placed_queued_ns));
}

/* The main thread's rows add up to the wall time of the rank. */
static void balance_wall(struct books *books, uint32_t index)
{
    const struct watched_thread *main = books->run->watch.threads.items[index];
    double wall = (double)(books->run->end_ns - books->run->start_ns);
    double cpu = (double)thread_cpu_ns(main);
    double lifetime = MIN(MAX((double)(main->end_ns - main->copy.start_ns), cpu), wall);
    double off = MAX(lifetime - cpu, 0), placed = sampled(books, index, METRIC_OFF_CPU);
    if (placed > off)
        books->accounts[index].factors[METRIC_OFF_CPU] = off / placed;
    double rest = MAX(off - placed, 0);
    /* What is neither CPU time nor blocked includes the time for which a hypervisor had the core.
     */
    double blocked =
        main->waits.is_measured ? MIN(blocked_without_stack(&main->waits), rest) : rest;
    add_row(books, index, MARKER_WAITING_FOR_CORE, METRIC_OFF_CPU, rest - blocked);
    add_row(books, index, MARKER_BLOCKED, METRIC_OFF_CPU, blocked);
    add_row(books, index, MARKER_OUTSIDE_PROGRAM, METRIC_OFF_CPU, wall - lifetime);
}

static enum marker marker_of_rest(const struct counter *counter)
{
    return perf_is_kernel_only(&counter->event) ? MARKER_KERNEL : MARKER_NOT_SAMPLED;
}

/* Two overflows that come before the thread has taken the first one's signal give one sample. Each
 * new period also drops a part of one, so a small gap is no loss. */
static uint64_t merged_samples(const struct thread_event *event, const struct account *account,
                               enum metric metric, double weight)
{
    double count = (double)event->count.value, samples = account->samples[metric];
    double period = samples > 0                   ? account->own[metric] / samples
                    : event->counter.fixed_period ? (double)event->period
                                                  : 0;
    if (period <= 0 || weight >= WELL_SAMPLED_SHARE * count ||
        perf_is_kernel_only(&event->counter.event))
        return 0;
    return (uint64_t)((count - weight) / period);
}

static void balance_counter(struct books *books, uint32_t index, unsigned counter,
                            struct balance *balance)
{
    const struct thread_event *event = &books->run->watch.threads.items[index]->events[1 + counter];
    enum metric metric = METRIC_FIRST_COUNTER + counter;
    double weight = sampled(books, index, metric), count = (double)event->count.value;
    double factor = factor_towards(count, weight, MOST_SCALE, 0);
    enum marker rest = marker_of_rest(&event->counter);
    if (count > 0) {
        factor *= thread_event_estimate(event) / count;
        books->unsampled_counts[counter] +=
            MAX(1 - weight / count, 0) * thread_event_estimate(event);
    }
    /* A ring buffer counts its own losses. */
    if (!(books->run->watch.threads.items[index]->copy.flags & SLOT_OUTSIDE))
        balance->lost_samples += merged_samples(event, &books->accounts[index], metric, weight);
    books->accounts[index].factors[metric] = factor;
    add_row(books, index, rest, metric, thread_event_estimate(event) - weight * factor);
}

static void add_tally(struct books *books, uint32_t index, const struct shm_tally *tally,
                      struct balance *balance)
{
    for (unsigned metric = 0; metric < METRIC_FIRST_COUNTER + books->run->events.counter_count;
         metric++) {
        double factor = books->accounts[index].factors[metric];
        books->pool_correction[metric] += (factor - 1) * (double)tally->pooled[metric];
        add_row(books, index, MARKER_TABLE_FULL, metric,
                factor * (double)tally->overflowed[metric]);
    }
    books->stalled_ns += (double)tally->stalled_ns;
    balance->lost_samples += tally->lost_samples;
    balance->skipped_samples += tally->skipped_samples;
}

static void total_counters(const struct books *books, struct balance *balance)
{
    const struct run *run = books->run;
    for (unsigned counter = 0; counter < run->events.counter_count; counter++) {
        double enabled = 0, running = 0, throttled = 0;
        balance->counts[counter] = run->watch.folded.counts[counter];
        ARRAY_EACH (thread, run->watch.threads) {
            const struct thread_event *event = &(*thread)->events[1 + counter];
            balance->counts[counter] += thread_event_estimate(event);
            enabled += (double)event->count.enabled_ns;
            running += (double)event->count.running_ns;
            throttled += (double)throttle_time_ns(event);
        }
        balance->running_shares[counter] = enabled > 0 ? running / enabled : 0;
        balance->throttled_shares[counter] = throttled / MAX(running, 1);
        balance->sampled_shares[counter] =
            perf_is_kernel_only(&run->events.counters[counter].event)
                ? 1
                : 1 - books->unsampled_counts[counter] / MAX(balance->counts[counter], 1);
    }
}

/* Applies the factors, and gives the pool what no thread accounts for. */
static void close_books(struct books *books, const struct balance *balance)
{
    struct account *pool = &books->accounts[books->pool];
    double totals[METRIC_COUNT] = {0};
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (pool->own[metric] > 0)
            pool->factors[metric] = MAX(1 + books->pool_correction[metric] / pool->own[metric], 0);
    ARRAY_EACH (cell, books->profile->cells) {
        if ((size_t)(cell - books->profile->cells.items) < books->sampled_cells)
            cell->weight = (uint64_t)((double)cell->weight *
                                          books->accounts[cell->thread].factors[cell->metric] +
                                      0.5);
        totals[cell->metric] += (double)cell->weight;
    }
    double cpu = (double)child_cpu_ns(&books->run->child) - books->stalled_ns;
    add_row(books, books->pool, MARKER_NOT_SAMPLED, METRIC_USER,
            cpu - totals[METRIC_USER] - totals[METRIC_KERNEL]);
    for (unsigned counter = 0; counter < books->run->events.counter_count; counter++)
        add_row(books, books->pool, marker_of_rest(&books->run->events.counters[counter]),
                METRIC_FIRST_COUNTER + counter,
                balance->counts[counter] - totals[METRIC_FIRST_COUNTER + counter]);
}

/* Only threads that have cells are listed. */
static void list_threads(struct books *books, const struct watched_thread *main)
{
    struct profile *profile = books->profile;
    AUTO_FREE uint32_t *numbers = xcalloc(books->pool + 1, sizeof *numbers);
    ARRAY_EACH (cell, profile->cells) {
        const struct watched_thread *thread =
            cell->thread < books->pool ? books->run->watch.threads.items[cell->thread] : NULL;
        if (!numbers[cell->thread]) {
            struct profile_thread *listed = ARRAY_ADD(profile->threads);
            numbers[cell->thread] = profile->threads.count;
            listed->flags = (thread == main ? THREAD_MAIN : 0) | (thread ? 0 : THREAD_POOL);
            if (thread) {
                listed->order = thread->copy.id % UINT32_MAX;
                listed->pid = thread->copy.pid;
                listed->tid = thread->copy.tid;
                listed->program =
                    thread->copy.program <= profile->modules.count ? thread->copy.program : 0;
                listed->flags |= thread_is_leader(thread) ? THREAD_LEADER : 0;
                listed->lifetime_ns = thread->end_ns - thread->copy.start_ns;
            }
        }
        cell->thread = numbers[cell->thread] - 1;
    }
}

struct balance balance_profile(const struct run *run, const struct watched_thread *main,
                               struct profile *profile)
{
    uint32_t pool = run->watch.threads.count;
    AUTO_FREE struct account *accounts = xcalloc(pool + 1, sizeof *accounts);
    struct books books = {.run = run,
                          .profile = profile,
                          .accounts = accounts,
                          .pool = pool,
                          .sampled_cells = profile->cells.count};
    struct balance balance = {0};
    for (uint32_t index = 0; index <= pool; index++)
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            accounts[index].factors[metric] = 1;
    ARRAY_EACH (cell, profile->cells) {
        accounts[cell->thread].own[cell->metric] += (double)cell->weight;
        accounts[cell->thread].samples[cell->metric] += (double)cell->samples;
    }

    for (uint32_t index = 0; index < pool; index++) {
        const struct watched_thread *thread = run->watch.threads.items[index];
        balance_cpu(&books, index, thread == main);
        if (thread == main)
            balance_wall(&books, index);
        else
            balance_waits(&books, index);
        for (unsigned counter = 0; counter < run->events.counter_count; counter++)
            balance_counter(&books, index, counter, &balance);
        add_tally(&books, index, &thread->copy.tally, &balance);
    }
    add_tally(&books, pool, &run->watch.folded.tally, &balance);
    total_counters(&books, &balance);
    close_books(&books, &balance);
    if (!main)
        add_row(&books, pool, MARKER_NOT_SAMPLED, METRIC_OFF_CPU,
                (double)(run->end_ns - run->start_ns - child_cpu_ns(&run->child)));
    list_threads(&books, main);
    return balance;
}

void balance_set_waiting_apart(struct profile *profile)
{
    bool has_main = false;
    ARRAY_EACH (thread, profile->threads)
        has_main |= thread->flags & THREAD_MAIN;
    uint32_t waiting = 0;
    ARRAY_EACH (cell, profile->cells) {
        if (!has_main || cell->metric != METRIC_OFF_CPU ||
            (profile->threads.items[cell->thread].flags & THREAD_MAIN))
            continue;
        if (!waiting) {
            waiting = profile->metrics.count;
            profile_add_metric(profile, (struct metric_description){
                                            WAITING_METRIC_NAME, "waiting of other threads",
                                            UNIT_NS, SCOPE_STACKS, MERGE_SUM});
        }
        cell->metric = waiting;
    }
}
