#include "launcher/watch/wait_ledger.h"

#include "base/support.h"
#include "base/units.h"

enum {
    OLDEST_CLAIM_NS = 500 * NS_PER_MS,
    /* Few claims can fall short of the pool by luck. A larger excess is some other wait's. */
    LUCK_NS = 12 * NS_PER_MS,
    MOST_PAID_PER_CLAIMED = 8,
    /* The pools' lengths go up from this by halves and thirds: 2, 3, 4, 6, 8 times and so on. */
    POOL_UNIT_NS = 16000,
    /* For waits whose lengths are not known, or mostly too brief to be found. */
    COMMON_POOL = 0,
    /* Between two looks. */
    MANY_SWITCHES = 64,
};

struct wait_ledger wait_ledger_start(int64_t start_ns)
{
    return (struct wait_ledger){.until_ns = start_ns, .schedule_ns = start_ns};
}

static int64_t part_of(int64_t whole, double share)
{
    return (int64_t)((double)whole * share);
}

static double share_of(int64_t part, int64_t whole)
{
    return whole > 0 ? (double)MIN(MAX(part, 0), whole) / (double)whole : 0;
}

static void add_charge(struct wait_charges *charges, struct wait_charge charge)
{
    if (charge.blocked_ns + charge.queued_ns > 0)
        charges->items[charges->count++] = charge;
}

static unsigned pool_for(const struct wait_ledger *ledger, int64_t length_ns)
{
    if (ledger->new_switches >= MANY_SWITCHES)
        return COMMON_POOL;
    unsigned pool = 0;
    while (pool < POOL_COUNT - 1 &&
           length_ns >= ((int64_t)(2 + pool % 2) << pool / 2) * POOL_UNIT_NS)
        pool++;
    return pool;
}

static void add_claim(struct wait_ledger *ledger, struct wait_claim claim)
{
    if (claim.weight_ns > 0 && ledger->claim_count < MOST_CLAIMS)
        ledger->claims[ledger->claim_count++] = claim;
}

static void add_to_pool(struct wait_pool *pool, int64_t off_ns, double queued_share)
{
    pool->off_ns += off_ns;
    pool->queued_ns += part_of(off_ns, queued_share);
}

/* The end of a wait, between the wake-up and getting a core, is `queued_share` of it. */
static void charge_wait(struct wait_ledger *ledger, int64_t until_ns, int64_t off_ns,
                        double queued_share, struct wait_charges *charges)
{
    int64_t queued = part_of(off_ns, queued_share);
    add_charge(charges,
               (struct wait_charge){ledger->site, until_ns, off_ns - queued, queued, false});
}

static void begin_state(struct wait_ledger *ledger, enum thread_state state, int64_t time_ns)
{
    ledger->state = state;
    ledger->since_ns = ledger->charged_until_ns = time_ns;
    ledger->site = (struct wait_site){0};
    ledger->stands_for_ns = 0;
}

static int64_t length_before(const struct switches *switches, size_t index)
{
    return MAX(switches->items[index].time_ns - switches->items[index - 1].time_ns, 0);
}

static int64_t sum_of_kind(const struct switches *switches, enum switch_kind kind)
{
    int64_t sum = 0;
    for (size_t i = 1; i < switches->count; i++)
        sum += switches->items[i - 1].kind == kind ? length_before(switches, i) : 0;
    return sum;
}

static int compare_lengths(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Overwritten switches are taken to have come at the usual pace of those that remain. */
static int64_t time_of_first_switch(const struct switches *switches, int64_t earliest_ns)
{
    int64_t first = switches->items[0].time_ns, pairs[MOST_SWITCHES_READ / 2];
    size_t count = 0;
    for (size_t i = 2; switches->overwritten && i < switches->count; i += 2)
        pairs[count++] = length_before(switches, i - 1) + length_before(switches, i);
    if (!count)
        return first;
    qsort(pairs, count, sizeof *pairs, compare_lengths);
    return MAX(first - pairs[count / 2] * (int64_t)switches->overwritten / 2, earliest_ns);
}

/* The log counts the work of switching as time off the CPU, and may have lost switches. So where
 * they are many, which keeps the scheduler's CPU time fresh, that says how much the unseen waits
 * took. */
static double factor_for_unseen(const struct wait_ledger *ledger, const struct wait_look *look,
                                const struct switches *switches, int64_t first_ns)
{
    int64_t cpu = look->schedule.cpu_ns - ledger->schedule.cpu_ns;
    int64_t shown = sum_of_kind(switches, SWITCH_BLOCKED) + sum_of_kind(switches, SWITCH_PREEMPTED);
    if (switches->count < MANY_SWITCHES || cpu <= 0 || shown <= 0)
        return 1;
    int64_t last_ns = switches->items[switches->count - 1].time_ns;
    int64_t from = ledger->state == THREAD_RUNS ? ledger->schedule_ns : first_ns;
    int64_t most = shown + MAX(switches->items[0].time_ns - MAX(from, ledger->until_ns), 0);
    return (double)MIN(MAX(last_ns - from - cpu, 0), most) / (double)shown;
}

/* A wait that ended since the last look. */
struct ended_wait {
    int64_t length_ns;
    int64_t uncharged_ns;
    int64_t queued_ns; /* of that, between the wake-up and getting a core */
    int64_t room_ns;   /* the most that this can be */
};

struct ended_waits {
    size_t count;
    struct ended_wait items[1 + MOST_SWITCHES_READ];
};

/* The log does not show wake-ups, so only the sum of the waits for a core behind them is known.
 * Most are next to nothing, and so the longest wait gets it all. Among many, each gets its part. */
static void divide_queued(struct ended_waits *waits, int64_t queued_ns, bool are_many)
{
    int64_t room = 0;
    ARRAY_EACH (wait, *waits)
        room += wait->room_ns;
    ARRAY_EACH (wait, *waits)
        wait->queued_ns = are_many ? part_of(wait->room_ns, share_of(queued_ns, room)) : 0;
    for (int64_t left = are_many ? 0 : MIN(queued_ns, room); left > 0;) {
        struct ended_wait *longest = waits->items;
        ARRAY_EACH (wait, *waits)
            longest = wait->room_ns > longest->room_ns ? wait : longest;
        left -= longest->queued_ns = MIN(longest->room_ns, left);
        longest->room_ns = 0;
    }
}

static int64_t blocked_length(const struct ended_wait *wait)
{
    return wait->length_ns - wait->queued_ns;
}

/* A longer wait was missed only because the recorder was late, and no sample stands for it. */
static void pool_unseen(struct wait_ledger *ledger, const struct ended_wait *wait, int64_t brief_ns)
{
    if (blocked_length(wait) < brief_ns)
        add_to_pool(&ledger->pools[pool_for(ledger, blocked_length(wait))], wait->uncharged_ns,
                    share_of(wait->queued_ns, wait->uncharged_ns));
}

/* A look at a random moment finds a wait with the chance that it has of the look's interval. So the
 * wait stands for the whole interval, and claims the rest. */
static void end_found_wait(struct wait_ledger *ledger, const struct ended_wait *wait,
                           int64_t end_ns, int64_t brief_ns, struct wait_charges *charges)
{
    int64_t blocked = blocked_length(wait);
    charge_wait(ledger, end_ns, wait->uncharged_ns, share_of(wait->queued_ns, wait->uncharged_ns),
                charges);
    struct wait_claim claim = {ledger->site, end_ns, ledger->stands_for_ns - blocked,
                               pool_for(ledger, blocked)};
    if (blocked < (claim.pool == COMMON_POOL ? FLEETING_NS : brief_ns))
        add_claim(ledger, claim);
}

static void list_ended(const struct wait_ledger *ledger, const struct switches *switches,
                       int64_t first_ns, double factor, struct ended_waits *waits)
{
    waits->count = 0;
    if (ledger->state == THREAD_IS_BLOCKED) {
        int64_t blocked_until =
            MAX(ledger->charged_until_ns, ledger->site.node ? ledger->found_ns : 0);
        waits->items[waits->count++] = (struct ended_wait){
            MAX(first_ns - ledger->since_ns, 0), MAX(first_ns - ledger->charged_until_ns, 0),
            .room_ns = MAX(first_ns - blocked_until, 0)};
    }
    for (size_t i = 1; i < switches->count; i++) {
        int64_t length = part_of(length_before(switches, i), factor);
        if (switches->items[i - 1].kind == SWITCH_BLOCKED)
            waits->items[waits->count++] = (struct ended_wait){length, length, 0, length};
    }
}

static void enter_ended(struct wait_ledger *ledger, const struct ended_waits *waits,
                        int64_t first_ns, const struct wait_look *look,
                        struct wait_charges *charges)
{
    for (const struct ended_wait *wait = waits->items; wait < waits->items + waits->count; wait++) {
        bool was_in_progress = wait == waits->items && ledger->state == THREAD_IS_BLOCKED;
        bool was_sampled = was_in_progress ? ledger->stands_for_ns > 0 : look->is_sample;
        ledger->queued_ns += wait->queued_ns;
        ledger->blocked_ns += wait->uncharged_ns - wait->queued_ns;
        ledger->new_fleeting_ns += blocked_length(wait) < FLEETING_NS ? blocked_length(wait) : 0;
        if (was_in_progress && ledger->site.node)
            end_found_wait(ledger, wait, first_ns, look->brief_ns, charges);
        else
            pool_unseen(ledger, wait, was_sampled ? look->brief_ns : FLEETING_NS);
    }
}

static void enter_some_switches(struct wait_ledger *ledger, const struct wait_look *look,
                                const struct switches *switches, struct wait_charges *charges)
{
    static const enum thread_state state_after[SWITCH_KINDS] = {
        [SWITCH_IN] = THREAD_RUNS,
        [SWITCH_BLOCKED] = THREAD_IS_BLOCKED,
        [SWITCH_PREEMPTED] = THREAD_IS_PREEMPTED};
    int64_t first_ns = time_of_first_switch(switches, ledger->until_ns);
    double factor = factor_for_unseen(ledger, look, switches, first_ns);
    int64_t preempted = part_of(sum_of_kind(switches, SWITCH_PREEMPTED), factor), charged = 0;
    if (ledger->state == THREAD_IS_PREEMPTED) {
        preempted += MAX(first_ns - ledger->charged_until_ns, 0);
        charged = ledger->charged_until_ns - ledger->since_ns;
    }
    ledger->queued_ns += preempted;
    ledger->held_ns += preempted;

    struct ended_waits ended;
    list_ended(ledger, switches, first_ns, factor, &ended);
    divide_queued(&ended,
                  look->schedule.queued_ns - ledger->schedule.queued_ns - preempted - charged,
                  switches->count >= MANY_SWITCHES);
    enter_ended(ledger, &ended, first_ns, look, charges);

    const struct context_switch *last = &switches->items[switches->count - 1];
    if (ended.count)
        ledger->woken_ns =
            ended.count == 1 && ledger->state == THREAD_IS_BLOCKED ? first_ns : last->time_ns;
    begin_state(ledger, state_after[last->kind], MAX(last->time_ns, ledger->until_ns));
    ledger->schedule.queued_ns = look->schedule.queued_ns;
}

void wait_ledger_enter_switches(struct wait_ledger *ledger, const struct wait_look *look,
                                const struct switches *switches, struct wait_charges *charges)
{
    ledger->new_switches = switches->count + switches->overwritten;
    ledger->new_departures = ledger->new_switches / 2;
    ledger->new_fleeting_ns = 0;
    if (switches->count)
        enter_some_switches(ledger, look, switches, charges);
    ledger->until_ns = MAX(look->now_ns, MAX(ledger->until_ns, ledger->since_ns));
    if (switches->count || look->schedule.cpu_ns != ledger->schedule.cpu_ns)
        ledger->schedule_ns = ledger->until_ns;
    ledger->schedule.cpu_ns = look->schedule.cpu_ns;
}

bool wait_ledger_needs_site(const struct wait_ledger *ledger)
{
    return ledger->state == THREAD_IS_BLOCKED && !ledger->site.node;
}

void wait_ledger_found(struct wait_ledger *ledger, struct wait_site site, int64_t stands_for_ns)
{
    ledger->site = site;
    ledger->found_ns = ledger->until_ns;
    ledger->stands_for_ns = stands_for_ns;
}

void wait_ledger_charge_so_far(struct wait_ledger *ledger, struct wait_charges *charges)
{
    int64_t now = ledger->until_ns, off = now - ledger->charged_until_ns;
    if (ledger->state == THREAD_RUNS || off <= 0)
        return;
    ledger->charged_until_ns = now;
    if (ledger->state == THREAD_IS_BLOCKED) {
        ledger->blocked_ns += off;
        charge_wait(ledger, now, off, 0, charges);
    } else {
        ledger->queued_ns += off;
        ledger->held_ns += off;
    }
}

/* The scheduler's CPU time lags by up to a tick while the thread runs, and a wait for a core shows
 * only once it is over. So time that neither explains is put aside until the thread has blocked. */
static int64_t take_blocked_time(struct wait_ledger *ledger, int64_t unexplained_ns,
                                 int64_t interval_ns, bool has_waited)
{
    ledger->doubtful_ns += unexplained_ns;
    if (!has_waited)
        return 0;
    int64_t blocked = MIN(MAX(ledger->doubtful_ns, 0), interval_ns);
    ledger->doubtful_ns = MIN(ledger->doubtful_ns, 0);
    return blocked;
}

void wait_ledger_enter_poll(struct wait_ledger *ledger, const struct wait_look *look,
                            bool is_blocked, struct wait_site site, struct wait_charges *charges)
{
    const struct schedule *new = &look->schedule, old = ledger->schedule;
    int64_t now = look->now_ns, interval = MAX(now - ledger->until_ns, 0);
    int64_t queued = MAX(new->queued_ns - old.queued_ns, 0), blocks = new->blocks - old.blocks;
    bool was_blocked = ledger->state == THREAD_IS_BLOCKED;
    bool is_same_wait = was_blocked && is_blocked && !blocks;
    int64_t blocked = take_blocked_time(ledger, interval - (new->cpu_ns - old.cpu_ns) - queued,
                                        interval, was_blocked || is_blocked || blocks);
    /* Each wake-up and each preemption is taken to have waited equally long for a core. */
    int64_t wakeups = MAX(blocks + was_blocked - is_blocked, 0);
    int64_t preemptions = new->preemptions - old.preemptions;
    int64_t after_wakeups = part_of(queued, share_of(wakeups, wakeups + preemptions));
    int64_t off = blocked + after_wakeups;
    double queued_share = share_of(after_wakeups, off);
    ledger->until_ns = ledger->schedule_ns = now;
    ledger->schedule = *new;
    ledger->new_switches = 2 * MAX(blocks, 0);
    ledger->new_departures = MAX(blocks + preemptions, 0);
    ledger->new_fleeting_ns = 0;
    ledger->blocked_ns += blocked;
    ledger->queued_ns += queued;
    ledger->held_ns += queued - after_wakeups;
    ledger->woken_ns = wakeups ? now : ledger->woken_ns;

    /* Where the waits at its two ends are the interval's only ones, they can simply have its time.
     * Samples must not do so, or a brief wait would not stand for those that were missed. */
    bool is_explained = is_same_wait || (!look->is_sample && blocks <= is_blocked);
    int64_t first_part = !was_blocked ? 0 : is_blocked && !is_same_wait ? off / 2 : off;
    if (is_same_wait && site.node)
        ledger->site = site;
    if (!is_explained && look->is_sample)
        add_to_pool(&ledger->pools[COMMON_POOL], off, queued_share);
    if (was_blocked && is_explained)
        charge_wait(ledger, now, first_part, queued_share, charges);
    else if (was_blocked && look->is_sample)
        add_claim(ledger, (struct wait_claim){ledger->site, now, interval / 2, COMMON_POOL});
    if (!is_same_wait && (was_blocked || is_blocked || blocks))
        begin_state(ledger, is_blocked ? THREAD_IS_BLOCKED : THREAD_RUNS, now);
    ledger->charged_until_ns = now;
    if (is_same_wait || !is_blocked)
        return;
    ledger->site = site;
    if (is_explained)
        charge_wait(ledger, now, off - first_part, queued_share, charges);
    else if (look->is_sample)
        add_claim(ledger, (struct wait_claim){site, now, interval / 2, COMMON_POOL});
}

/* The sampler's times include a little CPU time, so an excess is not kept beyond the next look. */
static void settle_yields(struct wait_ledger *ledger, const struct wait_look *look,
                          struct wait_charges *charges)
{
    if (look->yield_site.node)
        ledger->yield_site = look->yield_site;
    ledger->yield_site.is_paused = look->last_sample.is_paused;
    int64_t known = ledger->yielded_ns + look->yielded_ns, paid = MIN(known, ledger->held_ns);
    add_charge(charges, (struct wait_charge){ledger->yield_site, ledger->until_ns, 0, paid, true});
    ledger->held_ns -= paid;
    ledger->yielded_ns = MIN(known - paid, look->yielded_ns);
}

/* The next sample is the nearest, above all in a long system call, which gets one only as it
 * returns. But if the thread blocks first, one since it last woke is more like the work that was
 * preempted. */
static void settle_preemptions(struct wait_ledger *ledger, const struct wait_look *look,
                               bool at_once, struct wait_charges *charges)
{
    bool last_is_nearer =
        ledger->state == THREAD_IS_BLOCKED && look->last_sample_ns > ledger->woken_ns;
    if (!look->first_sample.node && !last_is_nearer && !look->last_sample.is_paused && !at_once)
        return;
    struct wait_site site = look->first_sample.node ? look->first_sample : look->last_sample;
    add_charge(charges, (struct wait_charge){site, ledger->until_ns, 0, ledger->held_ns, true});
    ledger->held_ns = 0;
}

static void settle_pools(struct wait_ledger *ledger, bool at_once, struct wait_charges *charges)
{
    if (!ledger->claim_count || (!at_once && ledger->claim_count + 2 <= MOST_CLAIMS &&
                                 ledger->until_ns - ledger->claims[0].time_ns < OLDEST_CLAIM_NS))
        return;
    int64_t claimed[POOL_COUNT] = {0};
    for (unsigned i = 0; i < ledger->claim_count; i++)
        claimed[ledger->claims[i].pool] += ledger->claims[i].weight_ns;
    for (unsigned i = 0; i < ledger->claim_count; i++) {
        const struct wait_claim *claim = &ledger->claims[i];
        const struct wait_pool *pool = &ledger->pools[claim->pool];
        double share = share_of(MOST_PAID_PER_CLAIMED * claimed[claim->pool] + LUCK_NS,
                                MAX(pool->off_ns - pool->queued_ns, 1)) *
                       share_of(claim->weight_ns, claimed[claim->pool]);
        add_charge(charges, (struct wait_charge){claim->site, claim->time_ns,
                                                 part_of(pool->off_ns - pool->queued_ns, share),
                                                 part_of(pool->queued_ns, share), true});
    }
    for (unsigned i = 0; i < ledger->claim_count; i++)
        ledger->pools[ledger->claims[i].pool] =
            (struct wait_pool){.last_claimant = ledger->claims[i].site};
    ledger->claim_count = 0;
}

/* What has come into a pool since its last claim would else be lost at the thread's end. */
static void settle_remainders(struct wait_ledger *ledger, struct wait_charges *charges)
{
    TABLE_EACH (pool, ledger->pools) {
        if (!pool->last_claimant.node || pool->off_ns - pool->queued_ns > LUCK_NS)
            continue;
        add_charge(charges,
                   (struct wait_charge){pool->last_claimant, ledger->until_ns,
                                        pool->off_ns - pool->queued_ns, pool->queued_ns, true});
        pool->off_ns = pool->queued_ns = 0;
    }
}

void wait_ledger_settle(struct wait_ledger *ledger, const struct wait_look *look, bool at_once,
                        struct wait_charges *charges)
{
    settle_yields(ledger, look, charges);
    settle_preemptions(ledger, look, at_once, charges);
    settle_pools(ledger, at_once, charges);
    if (at_once)
        settle_remainders(ledger, charges);
}
