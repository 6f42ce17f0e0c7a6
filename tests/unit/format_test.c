#include "base/map.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "format/profile.h"
#include "format/trace_records.h"
#include "tests/unit/suites.h"

static uint64_t any_size_number(void)
{
    return ((uint64_t)mrand48() << 32 ^ (uint64_t)mrand48()) >> lrand48() % 64;
}

static char *any_text(void)
{
    static const char *const texts[] = {"", "a", "caf\xc3\xa9 \xff", "two\nlines"};
    return xstrdup(texts[lrand48() % COUNT_OF(texts)]);
}

static void add_measurements(struct profile *profile, uint32_t count)
{
    bool is_named = count % 5 == 0;
    struct profile_node *node = ARRAY_ADD(profile->nodes);
    node->parent = lrand48() % (count + 1);
    node->module = !is_named;
    node->address =
        is_named ? FIRST_NAMED_FRAME + (uint64_t)lrand48() % (count + 1) : any_size_number();
    struct profile_cell *cell = ARRAY_ADD(profile->cells);
    cell->node = 1 + lrand48() % (count + 1);
    cell->thread = lrand48() % (count + 1);
    cell->metric = lrand48() % (profile->metrics.count - 1);
    cell->samples = any_size_number();
    cell->weight = any_size_number() | 1;
    cell->region = lrand48() % (count + 2);
    *ARRAY_ADD(profile->epochs.weights) =
        (struct epoch_weight){count, lrand48() % MAX_EPOCHS, cell->weight};
    struct region_time *time = ARRAY_ADD(profile->region_times);
    time->region = 1 + lrand48() % (count + 1);
    time->thread = lrand48();
    time->calls = any_size_number();
    time->self_ns = any_size_number();
    time->counts_are_sampled = count % 2;
    time->counts[lrand48() % MAX_COUNTERS] = any_size_number();
}

static void add_named_things(struct profile *profile, uint32_t count)
{
    *ARRAY_ADD(profile->named_frames) =
        (struct named_frame){any_text(), any_text(), any_text(), lrand48(), lrand48()};
    *ARRAY_ADD(profile->threads) = (struct profile_thread){lrand48(),
                                                           lrand48(),
                                                           1,
                                                           lrand48() % 16,
                                                           any_size_number(),
                                                           lrand48(),
                                                           count % 2 ? xstrdup("t") : NULL};
    *ARRAY_ADD(profile->regions) = (struct profile_region){lrand48() % (count + 1),
                                                           lrand48() % REGION_CALL,
                                                           lrand48() % API_COUNT,
                                                           REGION_THROTTLED,
                                                           any_text(),
                                                           1,
                                                           any_size_number()};
    *ARRAY_ADD(profile->calls) = (struct profile_call){.name = any_text(),
                                                       .file = any_text(),
                                                       .group = lrand48() % CALL_GROUP_COUNT,
                                                       .thread = lrand48(),
                                                       .module = 1,
                                                       .address = any_size_number(),
                                                       .size_bin = lrand48() % SIZE_BINS,
                                                       .calls = any_size_number(),
                                                       .ns = any_size_number(),
                                                       .bytes = any_size_number(),
                                                       .live_at_peak = any_size_number(),
                                                       .node = lrand48() % (count + 2)};
}

static struct profile random_profile(uint32_t records)
{
    struct profile profile = {.facts = json_pack("{si}", "rank", (int)lrand48()),
                              .epochs = {.count = MAX_EPOCHS,
                                         .length_ns = 1 << 30,
                                         .first_edge_ns = (uint64_t)lrand48() << 30}};
    profile_start_metrics(&profile, lrand48() % (MAX_COUNTERS + 1));
    profile_add_metric(&profile, (struct metric_description){"energy", "energy used", "J",
                                                             SCOPE_STACKS, MERGE_SUM});
    struct profile_metric *scalar = profile_add_metric(
        &profile, (struct metric_description){"heat", "top heat", "K", SCOPE_RANK, MERGE_MAX});
    scalar->value = any_size_number();
    scalar->by_epoch = xcalloc(MAX_EPOCHS, sizeof *scalar->by_epoch);
    for (int epoch = 0; epoch < MAX_EPOCHS; epoch++)
        scalar->by_epoch[epoch] = any_size_number();
    *ARRAY_ADD(profile.modules) = (struct profile_module){xstrdup("/a \xff"), xstrdup("0f"), 2};
    for (uint32_t count = 0; count < records; count++) {
        add_named_things(&profile, count);
        add_measurements(&profile, count);
    }
    return profile;
}

static bool same_text(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

#define SAME(field) (left->field == right->field)
#define SAME_TEXT(field) same_text(left->field, right->field)
#define ASSERT_EACH(array, condition)                                               \
    do {                                                                            \
        ck_assert_uint_eq(read.array.count, written.array.count);                   \
        ARRAY_EACH (left, read.array) {                                             \
            __typeof__(left) right = &written.array.items[left - read.array.items]; \
            ck_assert(condition);                                                   \
        }                                                                           \
    } while (0)

START_TEST(profile_survives_the_file)
{
    srand48(_i);
    struct profile written = random_profile(_i * _i), read = {0};
    AUTO_BYTES struct bytes file = profile_encode(&written);
    ck_assert_ptr_null(profile_decode(&file, &read));
    ck_assert_ptr_null(profile_decode_epochs(&file, &read));
    ck_assert(json_equal(read.facts, written.facts) && read.counter_count == written.counter_count);
    ck_assert(read.epochs.length_ns == written.epochs.length_ns &&
              read.epochs.first_edge_ns == written.epochs.first_edge_ns);
    ASSERT_EACH(metrics, SAME_TEXT(name) && SAME_TEXT(label) && SAME_TEXT(unit) && SAME(scope) &&
                             SAME(merge) && SAME(value));
    ASSERT_EACH(modules, SAME_TEXT(path) && SAME_TEXT(id) && SAME(flags));
    ASSERT_EACH(named_frames, SAME_TEXT(kind) && SAME_TEXT(name) && SAME_TEXT(file) &&
                                  SAME(first_line) && SAME(line));
    ASSERT_EACH(threads, SAME(pid) && SAME(tid) && SAME(program) && SAME(flags) &&
                             SAME(lifetime_ns) && SAME(order) && SAME_TEXT(name));
    ASSERT_EACH(nodes, SAME(parent) && SAME(module) && SAME(address));
    ASSERT_EACH(cells, SAME(node) && SAME(thread) && SAME(metric) && SAME(samples) &&
                           SAME(weight) && SAME(region));
    ASSERT_EACH(calls, SAME_TEXT(name) && SAME_TEXT(file) && SAME(group) && SAME(thread) &&
                           SAME(module) && SAME(address) && SAME(size_bin) && SAME(calls) &&
                           SAME(ns) && SAME(bytes) && SAME(live_at_peak) && SAME(node));
    ASSERT_EACH(regions, SAME(parent) && SAME(kind) && SAME(api) && SAME(flags) &&
                             SAME_TEXT(name) && SAME(module) && SAME(number));
    ASSERT_EACH(region_times, SAME(region) && SAME(thread) && SAME(calls) && SAME(self_ns) &&
                                  SAME(counts_are_sampled) &&
                                  memcmp(left->counts, right->counts, sizeof left->counts) == 0);
    ASSERT_EACH(epochs.weights, SAME(cell) && SAME(epoch) && SAME(weight));
    ck_assert_mem_eq(profile_find_metric(&read, "heat")->by_epoch,
                     profile_find_metric(&written, "heat")->by_epoch,
                     MAX_EPOCHS * sizeof(uint64_t));
    profile_free(&read);
    profile_free(&written);
}
END_TEST

START_TEST(timeline_records_survive_their_coding)
{
    enum { RECORDS = 200, MOST_FIELDS = 20 };
    static uint64_t kinds[RECORDS], fields[RECORDS][MOST_FIELDS];
    srand48(_i);
    memset(fields, 0, sizeof fields);
    AUTO_BYTES struct bytes block = {0};
    for (int record = 0; record < RECORDS; record++) {
        size_t count = lrand48() % MOST_FIELDS;
        for (size_t i = 0; i < count; i++)
            fields[record][i] = lrand48() % 3 ? any_size_number() : 0;
        kinds[record] = lrand48() % 100;
        trace_put_record(&block, kinds[record], fields[record], count, NULL);
    }
    struct reader in = reader_of(&block), body;
    for (int record = 0; record < RECORDS; record++) {
        ck_assert(trace_read_record(&in, &body) == kinds[record]);
        /* An older release reads fewer fields than were written, and a newer one more. */
        for (long i = 0, known = lrand48() % MOST_FIELDS; i < known; i++)
            ck_assert(trace_read_field(&body) == fields[record][i]);
    }
    ck_assert(!in.failed && !reader_has_more(&in));
}
END_TEST

START_TEST(every_cut_of_a_file_is_noticed)
{
    struct profile written = random_profile(20);
    struct bytes file = profile_encode(&written);
    while (file.size--) {
        struct profile read = {0};
        ck_assert(profile_decode(&file, &read) || profile_decode_epochs(&file, &read));
        profile_free(&read);
    }
}
END_TEST

START_TEST(a_newer_version_is_named)
{
    struct profile written = random_profile(20), read = {0};
    struct bytes file = profile_encode(&written);
    file.data[MAGIC_SIZE]++;
    ck_assert_ptr_nonnull(strstr(profile_decode(&file, &read)->message, "newer"));
}
END_TEST

START_TEST(an_id_cannot_name_another_file)
{
    struct profile written = random_profile(20), read = {0};
    written.modules.items[0].id = "../../elsewhere";
    struct bytes file = profile_encode(&written);
    ck_assert_ptr_nonnull(profile_decode(&file, &read));
}
END_TEST

START_TEST(map_keeps_what_it_is_given)
{
    struct map map = {0};
    for (uint32_t i = 0; i < 50000; i++)
        *map_at(&map, i % 7, (uint64_t)(i / 7) << 40) = i + 1;
    for (uint32_t i = 0; i < 50000; i++)
        if (*map_at(&map, i % 7, (uint64_t)(i / 7) << 40) != i + 1)
            ck_abort_msg("lost %u", i);
    ck_assert_uint_eq(*map_at(&map, 7, 0), 0);
}
END_TEST

static const char *const rank_lists[][2] = {
    {"0", "0"},    {" 1 - 3 ,, 8-64:8,\r\n", "1-3,8-64:8"},
    {"", NULL},    {"2-1", NULL},
    {"-1", NULL},  {"1-2:0", NULL},
    {"one", NULL}, {"99999999999", NULL},
};

START_TEST(rank_lists_are_read_as_typed)
{
    rank_set set = {0};
    assert_text(rank_set_parse(rank_lists[_i][0], &set) ? rank_set_text(&set, 9) : NULL,
                rank_lists[_i][1]);
}
END_TEST

static const char *const unprintable[][2] = {
    {"caf\xc3\xa9", "caf\xc3\xa9"},
    {"a\xe9z\n", "a\xef\xbf\xbdz?"},
    {"\xc3\xa9\xc3", "\xc3\xa9\xef\xbf\xbd"},
    {"\xed\xa0\x80", "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd"},
    {"\xf7\xbf\xbf\xbf", "\xef\xbf\xbd"},
};

START_TEST(text_becomes_valid_utf8)
{
    assert_text(text_printable(unprintable[_i][0]), unprintable[_i][1]);
}
END_TEST

START_TEST(words_are_quoted_for_a_shell)
{
    assert_text(text_shell_word("./a+1.0"), "./a+1.0");
    assert_text(text_shell_word(""), "''");
    assert_text(text_shell_word("it's $x"), "'it'\\''s $x'");
}
END_TEST

TEST_GROUP(format)
{
    tcase_add_loop_test(tests, profile_survives_the_file, 0, 10);
    tcase_add_loop_test(tests, timeline_records_survive_their_coding, 0, 5);
    tcase_add_test(tests, every_cut_of_a_file_is_noticed);
    tcase_add_test(tests, a_newer_version_is_named);
    tcase_add_test(tests, an_id_cannot_name_another_file);
    tcase_add_test(tests, map_keeps_what_it_is_given);
    ADD_FOR_EACH(tests, rank_lists_are_read_as_typed, rank_lists);
    ADD_FOR_EACH(tests, text_becomes_valid_utf8, unprintable);
    tcase_add_test(tests, words_are_quoted_for_a_shell);
}
