#include "base/map.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "format/profile.h"
#include "tests/unit/suites.h"

static uint64_t any_size_number(void)
{
    return ((uint64_t)mrand48() << 32 ^ (uint64_t)mrand48()) >> lrand48() % 64;
}

static struct profile random_profile(void)
{
    struct profile profile = {.facts = json_pack("{si}", "rank", (int)lrand48())};
    profile_start_metrics(&profile, MAX_COUNTERS);
    *ARRAY_ADD(profile.modules) = (struct profile_module){xstrdup("/a \xff"), xstrdup("0f"), 2};
    *ARRAY_ADD(profile.threads) =
        (struct profile_thread){1, 2, 1, THREAD_MAIN, any_size_number(), 1, NULL};
    for (uint32_t count = 0; count < 200; count++) {
        *ARRAY_ADD(profile.nodes) =
            (struct profile_node){lrand48() % (count + 1), 1, any_size_number() / 2};
        *ARRAY_ADD(profile.cells) = (struct profile_cell){
            1 + lrand48() % (count + 1), 0, lrand48() % METRIC_COUNT, lrand48(), any_size_number(),
            lrand48() % (count + 2),     0};
        *ARRAY_ADD(profile.regions) = (struct profile_region){
            lrand48() % (count + 1), lrand48() % REGION_CALL, lrand48() % API_COUNT,
            REGION_THROTTLED,        xstrdup("r \xff"),       1,
            any_size_number()};
        *ARRAY_ADD(profile.region_times) =
            (struct region_time){1 + lrand48() % (count + 1), lrand48(), any_size_number(),
                                 any_size_number(),           count % 2, {[3] = any_size_number()}};
    }
    return profile;
}

START_TEST(profile_survives_the_file)
{
    srand48(_i);
    struct profile written = random_profile(), read = {0};
    AUTO_BYTES struct bytes file = profile_encode(&written);
    ck_assert_ptr_null(profile_decode(&file, &read));
    ck_assert(json_equal(read.facts, written.facts));
    ck_assert_str_eq(read.modules.items[0].path, "/a \xff");
    ck_assert_uint_eq(read.threads.items[0].lifetime_ns, written.threads.items[0].lifetime_ns);
    ck_assert_uint_eq(read.cells.count, 200);
    ck_assert_mem_eq(read.nodes.items, written.nodes.items, 200 * sizeof *read.nodes.items);
    for (size_t i = 0; i < read.cells.count; i++) {
        const struct profile_cell *a = &read.cells.items[i], *b = &written.cells.items[i];
        ck_assert(a->node == b->node && a->metric == b->metric && a->samples == b->samples &&
                  a->weight == b->weight);
    }
}
END_TEST

START_TEST(every_cut_of_a_file_is_noticed)
{
    struct profile written = random_profile();
    struct bytes file = profile_encode(&written);
    while (file.size--) {
        struct profile read = {0};
        ck_assert_ptr_nonnull(profile_decode(&file, &read));
        profile_free(&read);
    }
}
END_TEST

START_TEST(a_newer_version_is_named)
{
    struct profile written = random_profile(), read = {0};
    struct bytes file = profile_encode(&written);
    file.data[MAGIC_SIZE]++;
    ck_assert_ptr_nonnull(strstr(profile_decode(&file, &read)->message, "newer"));
}
END_TEST

START_TEST(an_id_cannot_name_another_file)
{
    struct profile written = random_profile(), read = {0};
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
    tcase_add_test(tests, every_cut_of_a_file_is_noticed);
    tcase_add_test(tests, a_newer_version_is_named);
    tcase_add_test(tests, an_id_cannot_name_another_file);
    tcase_add_test(tests, map_keeps_what_it_is_given);
    ADD_FOR_EACH(tests, rank_lists_are_read_as_typed, rank_lists);
    ADD_FOR_EACH(tests, text_becomes_valid_utf8, unprintable);
    tcase_add_test(tests, words_are_quoted_for_a_shell);
}
