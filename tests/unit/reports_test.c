#include <math.h>

#include "reports/merge/rank_merge.h"
#include "reports/model/mpi_names.h"
#include "reports/model/rollup.h"
#include "reports/model/small_paths.h"
#include "reports/model/spread.h"
#include "reports/render/grid.h"
#include "tests/unit/suites.h"

/* Rows of published CrayPat reports: ranks, mean, imbalance, and its percentage. */
static const double published[][4] = {{16, 1236.266484, 110.728787, 8.8},
                                      {64, 1.425524, 0.485545, 25.8},
                                      {768, 73456.9, 39081.1, 34.8}};

START_TEST(imbalance_is_craypats)
{
    const double *row = published[_i];
    ck_assert_double_eq_tol(imbalance_percent(row[1], row[1] + row[2], (size_t)row[0]), row[3],
                            0.05);
}
END_TEST

/* 1,000 ranks take 4,000 samples each, of which a function gets 5% by chance. */
START_TEST(sampling_noise_is_told_from_imbalance)
{
    enum { RANKS = 1000 };
    srand48(_i);
    double sum = 0, max = 0;
    for (int rank = 0; rank < RANKS; rank++) {
        double seconds = 0;
        for (int sample = 0; sample < 4000; sample++)
            seconds += drand48() < 0.05 ? 0.004 : 0;
        sum += seconds;
        max = MAX(max, seconds);
    }
    ck_assert_double_gt(imbalance_percent(sum / RANKS, max, RANKS), 12);
    ck_assert(imbalance_is_noise(sum / RANKS, max, RANKS, 0.004));
    ck_assert(!imbalance_is_noise(sum / RANKS, 1.5 * sum / RANKS, RANKS, 0.004));
}
END_TEST

START_TEST(a_rank_that_adds_nothing_counts_as_zero)
{
    rank_list ranks = {0};
    struct spread gap = {0}, tail = {0};
    for (unsigned rank = 10; rank < 14; rank++) {
        *ARRAY_ADD(ranks) = rank;
        if (rank != 11)
            spread_add(&gap, &ranks, rank);
        if (rank < 12)
            spread_add(&tail, &ranks, 1);
    }
    gap = spread_over(gap, &ranks);
    tail = spread_over(tail, &ranks);
    ck_assert(gap.sum == 35 && gap.min == 0 && gap.min_rank == 11 && gap.max_rank == 13);
    ck_assert(tail.sum == 2 && tail.min == 0 && tail.min_rank == 12 && tail.max_rank == 10);
}
END_TEST

/* Frames are MODULE:FUNCTION from the root, and * marks the one that is charged. */
static const char *const stacks[] = {
    "app:_start app:main app:*solve",
    "app:_start app:main libm.so.6:*sin libm.so.6:reduce",
    "app:_start app:main libc.so.6:qsort app:*compare",
    "app:_start app:main liblammps.so.0:*compute",
    "app:_start app:main libmpi.so.40:*MPI_Allreduce libc.so.6:memcpy",
    "app:_start app:main libmpi.so.40:*MPI_Send libunlisted.so:poll libc.so.6:ioctl",
    "app:_start app:main libmpi.so.40:MPI_Reduce app:*my_operation",
    "app:_start app:main libhdf5.so:H5Dwrite libmpi.so.40:*MPI_File_write libc.so.6:pwrite",
    "app:_start app:main libblas.so.3:dgemm_ libgomp.so.1:*GOMP_parallel libc.so.6:syscall",
    "app:_start app:main libblas.so.3:*dgemm_ libgomp.so.1:GOMP_parallel libblas.so.3:kernel",
    "libc.so.6:clone libc.so.6:start_thread libgomp.so.1:*worker libgomp.so.1:spin",
    "app:app+0x40 libc.so.6:__libc_start_main libc.so.6:exit libc.so.6:*fflush libc.so.6:write",
    "python3.11:_start python3.11:PyEval python3.11:call libm.so.6:*exp libm.so.6:inner",
    "ld-linux-x86-64.so.2:entry ld-linux-x86-64.so.2:*start ld-linux-x86-64.so.2:strcmp",
};

START_TEST(time_is_charged_to_what_the_user_called)
{
    struct groups groups = {0};
    ck_assert_ptr_null(groups_load(&groups, NULL));
    struct function functions[8];
    uint32_t path[8];
    size_t depth = 0, expected = SIZE_MAX;
    for (char *rest = xstrdup(stacks[_i]); rest; depth++) {
        char *name = strsep(&rest, " ");
        const char *module = strsep(&name, ":");
        expected = *name == '*' ? depth : expected;
        name += *name == '*';
        /* The catalog has one copy of each module's name. */
        for (size_t i = 0; i < depth; i++)
            module = strcmp(functions[i].module, module) == 0 ? functions[i].module : module;
        functions[depth] =
            (struct function){name, module, .group = groups_classify(&groups, module, name)};
        path[depth] = depth;
    }
    ck_assert_uint_eq(rollup_position(functions, path, depth), expected);
}
END_TEST

START_TEST(mpi_functions_have_their_c_name)
{
    static const char *const bindings[] = {"PMPI_Comm_rank",   "mpi_comm_rank_",
                                           "MPI_COMM_RANK",    "pmpi_comm_rank_f08_",
                                           "ompi_comm_rank_f", "mpi_comm_rank__"};
    TABLE_EACH (binding, bindings)
        assert_text(mpi_c_name(*binding, true), "MPI_Comm_rank");
    assert_text(mpi_c_name("ompi_request_wait", true), NULL);
    assert_text(mpi_c_name("mpi_setup_", false), NULL);
}
END_TEST

START_TEST(the_table_has_craypats_layout)
{
    static const struct {
        int level;
        const char *share, *label;
    } rows[] = {{-1, "Time%", "Group"}, {0, "100.0%", "Total"}, {1, "66.7%", "USER"},
                {2, "66.7%", "solve"},  {1, "33.3%", "MPI"},    {2, "33.3%", "MPI_Send"}};
    grid lines = {0};
    TABLE_EACH (row, rows) {
        grid_add_line(&lines, row->level, xstrdup(row->label));
        grid_add_cell(&lines, xstrdup(row->share));
    }
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    grid_print(out, &lines);
    fclose(out);
    assert_text(text, "   Time% | Group\n"
                      "\n"
                      "  100.0% | Total\n"
                      "|------------------------\n"
                      "|  66.7% | USER\n"
                      "||-----------------------\n"
                      "|| 66.7% | solve\n"
                      "||=======================\n"
                      "|  33.3% | MPI\n"
                      "||-----------------------\n"
                      "|| 33.3% | MPI_Send\n"
                      "|========================\n");
    assert_text(count_text(-1234567), "-1,234,567");
}
END_TEST

enum {
    WANDERING_RANKS = 3,
    WANDERING_STACKS = 3500,
    WANDERING_DEPTH = 80,
    FRAME_KINDS = MARKER_MPI_SYNC
};

struct wandering_truth {
    double self[FRAME_KINDS];
    double total[FRAME_KINDS];
    double all;
};

static uint32_t add_frame(struct profile *profile, uint32_t parent, unsigned marker)
{
    *ARRAY_ADD(profile->nodes) = (struct profile_node){parent, 0, marker};
    return profile->nodes.count;
}

/* Random stacks, with markers for functions. The last kind is rare, so that only folded paths have
 * it. A heavy path comes at the very end, and the rank hangs in its first stack. */
static struct profile wandering_rank(struct wandering_truth *truth)
{
    struct profile profile = {.facts = json_pack("{si}", "last_node", WANDERING_DEPTH)};
    ARRAY_ADD(profile.threads)->flags = THREAD_MAIN;
    for (int stack = 0; stack <= WANDERING_STACKS; stack++) {
        bool is_heavy = stack == WANDERING_STACKS, is_on_stack[FRAME_KINDS] = {0};
        unsigned marker = 0, seconds = is_heavy ? 1000 : 1 + lrand48() % 4;
        uint32_t node = 0;
        for (int depth = 0; depth < WANDERING_DEPTH; depth++) {
            marker = is_heavy                            ? MARKER_BLOCKED
                     : depth > 9 && lrand48() % 999 == 0 ? FRAME_KINDS - 1
                                                         : lrand48() % (FRAME_KINDS - 1);
            node = add_frame(&profile, node, marker);
            is_on_stack[marker] = true;
        }
        *ARRAY_ADD(profile.cells) = (struct profile_cell){
            .node = node, .samples = 1, .weight = seconds * UINT64_C(1000000000)};
        truth->self[marker] += seconds;
        truth->all += seconds;
        for (int kind = 0; kind < FRAME_KINDS; kind++)
            truth->total[kind] += is_on_stack[kind] ? seconds : 0;
    }
    return profile;
}

static void assert_tree_adds_up(const struct model *model, const struct wandering_truth *truths)
{
    double self = 0, all = 0, by_rank[WANDERING_RANKS] = {0};
    AUTO_FREE double *below = xcalloc(model->contexts.count, sizeof *below);
    for (uint32_t number = model->contexts.count; --number;) {
        const struct context *context = &model->contexts.items[number];
        ck_assert(context->inclusive[CLOCK_CPU].sum ==
                  context->exclusive[CLOCK_CPU].sum + below[number]);
        below[context->parent] += context->inclusive[CLOCK_CPU].sum;
        self += context->self[CLOCK_CPU];
    }
    ARRAY_EACH (value, model->rank_values)
        by_rank[value->rank] += value->kind == VALUES_OF_CONTEXTS + CLOCK_CPU ? value->self : 0;
    for (int rank = 0; rank < WANDERING_RANKS; rank++) {
        ck_assert_double_eq(by_rank[rank], truths[rank].all);
        all += truths[rank].all;
    }
    ck_assert_double_eq(self, all);
    ck_assert_double_eq(below[0], all);
}

START_TEST(a_folded_tree_keeps_every_total)
{
    struct groups groups = {0};
    struct name_library names = name_library_of("");
    ck_assert_ptr_null(groups_load(&groups, NULL));
    struct model model = model_new(&names, &groups, &(struct selection){.keeps_leaves = _i});
    model.keeps_rank_values = true;
    struct rank_state *merge = rank_merge_begin(&model);
    struct wandering_truth truths[WANDERING_RANKS] = {0};
    srand48(_i);
    for (unsigned rank = 0; rank < WANDERING_RANKS; rank++) {
        struct profile profile = wandering_rank(&truths[rank]);
        rank_merge_add(merge, rank, &profile);
        profile_free(&profile);
        ck_assert(model.has_small_paths && model.contexts.count < MOST_CONTEXTS + WANDERING_DEPTH);
    }
    rank_merge_end(merge);
    assert_tree_adds_up(&model, truths);
    for (int kind = 0; kind < FRAME_KINDS; kind++) {
        const struct function_profile *function =
            model_profile_of(&model, catalog_marker(&model.catalog, kind));
        double self = 0, total = 0, greatest = 0;
        TABLE_EACH (truth, truths) {
            self += truth->self[kind];
            total += truth->total[kind];
            greatest = MAX(greatest, truth->total[kind]);
        }
        ck_assert_double_eq(function->self[CLOCK_WALL].sum, self);
        ck_assert_double_eq(function->total[CLOCK_WALL].sum, total);
        ck_assert_double_eq(function->total[CLOCK_WALL].max, greatest);
    }
    size_t heavy_leaves = 0;
    ARRAY_EACH (context, model.contexts)
        heavy_leaves +=
            !context->is_small_paths && context->self[CLOCK_WALL] == WANDERING_RANKS * 1000;
    ck_assert_uint_eq(heavy_leaves, 1);
    ck_assert_uint_gt(model.positions.count, 0);
    ARRAY_EACH (position, model.positions)
        ck_assert(!model.contexts.items[position->context].is_small_paths);
    model_free(&model);
    groups_free(&groups);
}
END_TEST

TEST_GROUP(report)
{
    ADD_FOR_EACH(tests, imbalance_is_craypats, published);
    tcase_add_loop_test(tests, sampling_noise_is_told_from_imbalance, 0, 5);
    tcase_add_test(tests, a_rank_that_adds_nothing_counts_as_zero);
    ADD_FOR_EACH(tests, time_is_charged_to_what_the_user_called, stacks);
    tcase_add_loop_test(tests, a_folded_tree_keeps_every_total, 0, 2);
    tcase_add_test(tests, mpi_functions_have_their_c_name);
    tcase_add_test(tests, the_table_has_craypats_layout);
}
