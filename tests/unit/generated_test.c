/* Generated code: its rows, its map files and its names. */
#include <fcntl.h>

#include "launcher/watch/generated/perf_map.h"
#include "shm/generated_code.h"
#include "symbolize/generated_names.h"
#include "tests/unit/suites.h"

static const struct {
    const char *announced;
    const char *name;
    const char *file;
    unsigned line;
} names[] = {
    {"jitted_loop", "jitted_loop", "", 0},
    {"long Main.work(int)", "long Main.work(int)", "", 0},
    {"JS:*solve /my code/a.js:3:15", "solve", "/my code/a.js", 3},
    {"LazyCompile:~get size node:fs:40:2", "get size", "node:fs", 40},
    {"JS:^ file:///a.mjs:1:1", "<anonymous>", "/a.mjs", 1},
    {"JS:*solve", "JS:*solve", "", 0},
    {"JS::1:2", "JS::1:2", "", 0},
    {"py::Mesh.refine:/a.py", "Mesh.refine", "/a.py", 0},
    {"julia_step_2_1234", "step_2", "", 0},
    {"jfptr_step_1235", "jfptr_step", "", 0},
    {"julia_set", "julia_set", "", 0},
    {"_ZN8__main__5innerB2v1B5c8tJTEd", "__main__::inner(double)", "", 0},
    {"cfunc._ZN1a1fB2v7Ex", "cfunc::a::f(long long)", "", 0},
};

START_TEST(names_are_the_programmers)
{
    struct profile profile = {0};
    *ARRAY_ADD(profile.named_frames) = (struct named_frame){
        xstrdup(FRAME_GENERATED), xstrdup(names[_i].announced), xstrdup(""), 0, 0};
    generated_names_tidy(&profile);
    ck_assert_str_eq(profile.named_frames.items->name, names[_i].name);
    ck_assert_str_eq(profile.named_frames.items->file, names[_i].file);
    ck_assert_uint_eq(profile.named_frames.items->first_line, names[_i].line);
    profile_free(&profile);
}
END_TEST

START_TEST(an_address_has_the_rule_of_its_newest_row)
{
    enum { ADDRESSES = 8000, SPANS = 200, BASE = 1 << 20 };
    AUTO_FREE struct shm *shm = xcalloc(1, sizeof *shm);
    struct {
        uint32_t module, start, end, first_row, end_row;
    } spans[SPANS];
    uint32_t count = 0;
    srand48(_i);
    TABLE_EACH (span, spans) {
        span->module = FIRST_SPACE_MODULE + lrand48() % 2;
        span->start = BASE + lrand48() % ADDRESSES;
        span->end = span->start + lrand48() % (lrand48() % 20 ? 50 : 3000);
        span->first_row = count;
        ck_assert(
            code_rows_add(shm, &count, span->module, span->start, span->end, 1 + (span - spans)));
        span->end_row = count;
    }
    TABLE_EACH (span, spans)
        if (lrand48() % 3 == 0) {
            code_rows_remove(shm, span->first_row, span->end_row);
            span->end = 0;
        }
    unsigned wrong = 0;
    for (uint32_t address = BASE; address < BASE + ADDRESSES; address++) {
        uint64_t rule = 0;
        TABLE_EACH (span, spans)
            if (span->module == FIRST_SPACE_MODULE && address >= span->start && address < span->end)
                rule = 1 + (span - spans);
        wrong += code_rows_find(shm, FIRST_SPACE_MODULE, address) != rule;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert(!code_rows_add(shm, &count, FIRST_SPACE_MODULE, 0, UINT32_MAX, 1));
}
END_TEST

struct listener {
    uint64_t count;
    uint64_t last_start;
    bool is_in_order;
};

/* Line n starts at n, and its name begins with n in decimal. */
static void hear_line(const struct map_line *line, void *argument)
{
    struct listener *listener = argument;
    listener->is_in_order &= line->start == listener->last_start + 1 &&
                             strtoull(line->name, NULL, 10) == line->start && line->size == 1;
    listener->last_start = line->start;
    listener->count++;
}

static int own_map(struct perf_map *map)
{
    *map = perf_map_of(getpid(), clock_ns(CLOCK_MONOTONIC) - NS_PER_SECOND);
    unlink(map->path);
    int fd = open(map->path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND, 0600);
    perf_map_read_new(map, false, hear_line, NULL);
    unlink(map->path);
    return fd;
}

START_TEST(a_map_gives_each_line_once_however_it_is_written)
{
    enum { LINES = 300 };
    struct perf_map map;
    AUTO_CLOSE int fd = own_map(&map);
    AUTO_BYTES struct bytes text = {0};
    srand48(_i);
    for (int i = 1; i <= LINES; i++) {
        int junk = lrand48() % 50 ? 0 : 60000 + (int)(lrand48() % 80000);
        AUTO_FREE char *line = formatted("%.*s%*s\n%x 1 %d%*s", junk, "z", junk, "", i, i,
                                         (int)(lrand48() % 2000), "x");
        bytes_append(&text, line, strlen(line));
        bytes_append(&text, "\n", i < LINES);
    }
    struct listener fresh = {.is_in_order = true}, again = fresh;
    for (size_t done = 0, part; done < text.size; done += part) {
        part = lrand48() % (lrand48() % 4 ? 100 : 100000);
        part = MIN(part, text.size - done);
        ck_assert_int_eq(write(fd, text.data + done, part), part);
        perf_map_read_new(&map, false, hear_line, &fresh);
    }
    ck_assert_uint_eq(fresh.count, LINES - 1);
    perf_map_read_new(&map, true, hear_line, &fresh);
    perf_map_read_again(&map, hear_line, &again);
    ck_assert(fresh.count == LINES && again.count == LINES && fresh.is_in_order &&
              again.is_in_order);
    perf_map_close(&map);
}
END_TEST

START_TEST(only_the_end_of_a_huge_map_is_read)
{
    struct perf_map map;
    AUTO_CLOSE int fd = own_map(&map);
    struct listener listener = {.last_start = 1, .is_in_order = true};
    dprintf(fd, "1 1 1\n");
    ck_assert_int_eq(ftruncate(fd, 1 << 30), 0);
    dprintf(fd, "\n2 1 2\n");
    perf_map_read_new(&map, false, hear_line, &listener);
    ck_assert(listener.count == 1 && listener.is_in_order && strstr(map.problem, "256 MiB"));
    perf_map_close(&map);
}
END_TEST

TEST_GROUP(generated)
{
    ADD_FOR_EACH(tests, names_are_the_programmers, names);
    tcase_add_loop_test(tests, an_address_has_the_rule_of_its_newest_row, 0, 3);
    tcase_add_loop_test(tests, a_map_gives_each_line_once_however_it_is_written, 0, 10);
    tcase_add_test(tests, only_the_end_of_a_huge_map_is_read);
}
