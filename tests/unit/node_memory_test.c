/* The limit on a job's memory, in made-up trees of control groups. */
#include <ftw.h>

#include "base/files.h"
#include "launcher/accounting/node_memory.h"
#include "tests/unit/suites.h"

enum { MACHINE_BYTES = 1000 };

static const struct tree {
    const char *membership;
    const char *files[3][2];
    uint64_t bytes;
    const char *cgroup;
} trees[] = {
    {"", .bytes = MACHINE_BYTES},
    {"0::/job/task\n", {{"job/task/memory.max", "max\n"}}, .bytes = MACHINE_BYTES},
    {"0::/job/task\n", {{"job/memory.max", "2000\n"}}, .bytes = MACHINE_BYTES},
    {"0::/job/task\n",
     {{"job/task/memory.max", "max\n"}, {"job/memory.max", "600\n"}},
     600,
     "/job"},
    {"0::/job/task\n",
     {{"job/task/memory.max", "600\n"}, {"job/memory.max", "600\n"}},
     600,
     "/job"},
    {"0::/job/a:b\n",
     {{"job/a:b/memory.max", "70\n"}, {"job/memory.max", "600\n"}},
     70,
     "/job/a:b"},
    {"0::/\n", {{"memory.max", "300\n"}}, 300, "/"},
    {"5:cpu:/other\n4:hugetlb,memory:/job\n0::/\n",
     {{"memory/job/memory.limit_in_bytes", "500\n"},
      {"memory/other/memory.limit_in_bytes", "100\n"},
      {"memory/memory.limit_in_bytes", "9223372036854771712\n"}},
     500,
     "/job"},
    {"4:memory:/docker/1f\n", {{"memory/memory.limit_in_bytes", "400\n"}}, 400, "/"},
};

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

START_TEST(the_least_limit_holds)
{
    const struct tree *tree = &trees[_i];
    char mounts[] = "/tmp/prun-cgroups-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(mounts));
    TABLE_EACH (file, tree->files) {
        if (!(*file)[0])
            continue;
        AUTO_FREE char *path = concat(mounts, "/", (*file)[0], NULL);
        struct bytes text = {.data = (void *)(*file)[1], .size = strlen((*file)[1])};
        ck_assert(file_publish(path, &text, PUBLISH_REPLACE));
    }
    struct node_memory memory = node_memory_within(MACHINE_BYTES, tree->membership, mounts);
    nftw(mounts, remove_entry, 1, FTW_DEPTH);
    ck_assert_uint_eq(memory.bytes, tree->bytes);
    assert_text(memory.cgroup, tree->cgroup);
}
END_TEST

TEST_GROUP(node_memory)
{
    ADD_FOR_EACH(tests, the_least_limit_holds, trees);
}
