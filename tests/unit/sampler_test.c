#include <sys/mman.h>
#include <sys/param.h>

#include "sampler/calls/quick_clock.h"
#include "sampler/core/stalls.h"
#include "tests/unit/suites.h"
#include "unwind/rule_cache.h"

static const struct {
    const char *bytes;
    enum call_kind kind;
} calls[] = {
#ifdef __aarch64__
    {"\xfd\xff\xff\x97", CALL_DIRECT},   {"\x60\x00\x3f\xd6", CALL_INDIRECT}, /* blr x3 */
    {"\x7f\x08\x3f\xd6", CALL_INDIRECT},                                      /* blraaz x3 */
    {"\xfd\xff\xff\x17", CALL_NONE},                                          /* b */
    {"\xc0\x03\x5f\xd6", CALL_NONE},                                          /* ret */
#else
    {"\x90\x90\x90\xe8\xf0\xff\xff\xff", CALL_DIRECT},
    {"\x90\x90\x90\x90\x90\x90\xff\xd0", CALL_INDIRECT}, /* *%rax */
    {"\x90\x90\x90\x90\x90\xff\x50\x18", CALL_INDIRECT}, /* *0x18(%rax) */
    {"\x90\x90\x90\x90\xff\x54\x24\x08", CALL_INDIRECT}, /* *8(%rsp) */
    {"\x90\x90\xff\x15\x01\x02\x03\x04", CALL_INDIRECT}, /* *...(%rip) */
    {"\x90\x90\xff\x25\x01\x02\x03\x04", CALL_NONE},     /* a jump */
    {"\x90\x90\x90\x90\x90\x90\x90\xc3", CALL_NONE},
#endif
};

START_TEST(calls_are_recognised_from_behind)
{
    uintptr_t target = 0xf0;
    ck_assert_int_eq(arch_call_before((const unsigned char *)calls[_i].bytes, 0x100, &target),
                     calls[_i].kind);
    ck_assert_uint_eq(target, 0xf0);
}
END_TEST

START_TEST(unreadable_memory_is_refused)
{
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pages[4088] = 7;
    mprotect(pages + 4096, 4096, PROT_NONE);
    static struct memory memory = {.is_own = true};
    memory.pid = getpid();
    memory_forget(&memory);
    uint64_t word;
    ck_assert(memory_read(&memory, (uintptr_t)pages + 4088, &word) && word == 7);
    ck_assert(!memory_read(&memory, (uintptr_t)pages + 4089, &word));
    ck_assert(!memory_read(&memory, 0, &word) && !memory_read(&memory, UINTPTR_MAX - 3, &word));
}
END_TEST

START_TEST(cache_forgets_one_module_and_rejects_torn_entries)
{
    static struct rule_cache cache;
    struct rule rule;
    rule_cache_put(&cache, 0x1000, (struct rule){.kind = RULE_FROM_SP, .frame_size = 8});
    rule_cache_put(&cache, 0x9000, (struct rule){.kind = RULE_FROM_SP, .frame_size = 24});
    rule_cache_forget(&cache, 0x1000, 0x2000);
    ck_assert(!rule_cache_get(&cache, 0x1000, &rule));
    ck_assert(rule_cache_get(&cache, 0x9000, &rule) && rule.frame_size == 24);
    rule_cache_set(&cache, 0x9000)->bits++;
    ck_assert(!rule_cache_get(&cache, 0x9000, &rule));
}
END_TEST

static const double counts_per_ns[] = {0.025, 1, 2.7};

/* Readings are interrupted now and then, the first among them, and halfway the counter changes. */
START_TEST(the_quick_clock_follows_the_real_one)
{
    enum { CALLS = 400000, READING_NS = 30 };
    struct quick_clock clock = {0};
    unsigned seed = 1, quick = 0;
    double pace = counts_per_ns[_i], count = 1e11;
    int64_t ns = INT64_C(5000000000000), told, worst = 0;
    for (int call = 0; call < CALLS; call++) {
        int64_t step = rand_r(&seed) % 1000 + (call == CALLS / 2 ? 1000000000 : 0);
        pace *= call == CALLS / 2 ? 1.1 : 1;
        ns += step;
        count += pace * (double)step;
        if (quick_clock_read(&clock, (uint64_t)count, &told)) {
            worst = MAX(worst, llabs(told - ns));
            quick++;
            continue;
        }
        step = READING_NS + (!call || rand_r(&seed) % 50 == 0 ? 50000 : 0);
        uint64_t before = (uint64_t)count;
        ns += step;
        count += pace * (double)step;
        quick_clock_set(&clock, (struct clock_reading){before, ns - 10, (uint64_t)count});
    }
    ck_assert_int_le(worst, 100);
    ck_assert_uint_gt(quick, CALLS * 9 / 10);
}
END_TEST

/* In milliseconds, with a tick of 4. */
static const struct {
    int64_t cpu, ticked, sampled, switches, stall;
} growths[] = {
    {104, 8, 12, 0, 92}, /* the host stopped the core */
    {104, 8, 12, 3, 92}, /* also on a shared one */
    {104, 104, 4, 0, 0}, /* a long system call, or a blocked signal */
    {104, 0, 100, 0, 0}, /* ticks that the kernel set against stolen time */
    {104, 0, 4, 500, 0}, /* brief turns between the ticks */
    {12, 4, 4, 0, 0},
};

START_TEST(only_cpu_time_that_nothing_saw_is_a_stall)
{
    struct clock_growth growth = {growths[_i].cpu * NS_PER_MS, growths[_i].ticked * NS_PER_MS,
                                  growths[_i].sampled * NS_PER_MS, growths[_i].switches};
    ck_assert_int_eq(stall_within(growth, 4 * NS_PER_MS), growths[_i].stall * NS_PER_MS);
}
END_TEST

TEST_GROUP(sampler)
{
    ADD_FOR_EACH(tests, only_cpu_time_that_nothing_saw_is_a_stall, growths);
    ADD_FOR_EACH(tests, calls_are_recognised_from_behind, calls);
    ADD_FOR_EACH(tests, the_quick_clock_follows_the_real_one, counts_per_ns);
    tcase_add_test(tests, unreadable_memory_is_refused);
    tcase_add_test(tests, cache_forgets_one_module_and_rejects_torn_entries);
}
