/* The choice of the main process, and pools over ranks, on made-up runs. */
#include "launcher/watch/main_thread.h"
#include "reports/merge/model_merge.h"
#include "tests/unit/made_up_ranks.h"
#include "tests/unit/suites.h"

enum { MOST_PROCESSES = 6, FORKED_WORKER = SLOT_FORKED | SLOT_WORKER, MPI = SLOT_STARTED_MPI };

/* Times are in milliseconds. Each starts one after the last. */
struct made_up_process {
    pid_t pid;
    pid_t parent;
    unsigned flags;
    int cpu;
    int end;
};

static const struct {
    const char *about;
    unsigned main;
    struct made_up_process processes[MOST_PROCESSES];
} families[] = {
    {"a wrapper and its program", 1, {{1, 0, 0, 30, 999}, {2, 1, 0, 900, 998}}},
    {"a script under a wrapper, and its pool",
     1,
     {{1, 0, 0, 30, 999}, {2, 1, 0, 0, 998}, {3, 2, FORKED_WORKER, 900, 997}}},
    {"a fork server that outlives the script",
     0,
     {{1, 0, 0, 50, 900}, {2, 1, SLOT_WORKER, 30, 999}, {3, 2, FORKED_WORKER, 800, 890}}},
    {"workers that start programs through a shell",
     0,
     {{1, 0, 0, 50, 999}, {2, 1, FORKED_WORKER, 1, 998}, {3, 2, 0, 1, 997}, {4, 3, 0, 900, 996}}},
    {"a script that forks to start a program",
     2,
     {{1, 0, 0, 50, 999}, {2, 1, FORKED_WORKER, 1, 3}, {2, 1, 0, 900, 998}}},
    {"a small pool before the real program",
     2,
     {{1, 0, 0, 50, 999}, {2, 1, FORKED_WORKER, 100, 200}, {3, 1, 0, 700, 998}}},
    {"a daemon", 2, {{1, 0, 0, 1, 999}, {2, 1, 0, 50, 60}, {3, 2, FORKED_WORKER, 900, 998}}},
    {"a worker that starts MPI", 1, {{1, 0, 0, 50, 999}, {2, 1, SLOT_WORKER | MPI, 900, 998}}},
    {"a script and a worker that both do",
     0,
     {{1, 0, MPI, 50, 999}, {2, 1, SLOT_WORKER | MPI, 900, 998}}},
    {"a native program's fork", 1, {{1, 0, 0, 5, 999}, {2, 1, SLOT_FORKED, 900, 998}}},
    {"a native program's idle fork", 0, {{1, 0, 0, 5, 999}, {2, 1, SLOT_FORKED, 10, 998}}},
};

START_TEST(the_main_process_is_the_real_program)
{
    static struct watch watch;
    const struct made_up_process *processes = families[_i].processes;
    unsigned count = 0;
    while (processes[count].pid)
        count++;
    /* The recorder keeps them in no order. */
    for (unsigned i = count; i--;) {
        struct watched_thread *thread = xcalloc(1, sizeof *thread + sizeof(struct thread_event));
        *ARRAY_ADD(watch.threads) = thread;
        thread->copy.image = thread->copy.id = i + 1;
        thread->copy.tid = thread->copy.pid = processes[i].pid;
        thread->copy.flags = processes[i].flags;
        thread->copy.start_ns = i * NS_PER_MS;
        thread->copy.tally.ticked_cpu_ns = processes[i].cpu * NS_PER_MS;
        thread->end_ns = processes[i].end * NS_PER_MS;
        thread->identity.parent = processes[i].parent;
    }
    ck_assert_msg(watch_main_thread(&watch)->copy.id == families[_i].main + 1, "wrong for %s",
                  families[_i].about);
    while (watch.threads.count)
        free(watch.threads.items[--watch.threads.count]);
}

static const char *const patterns[][2] = {
    {"ThreadPoolExecutor-0_12", "ThreadPoolExecutor-0_*"},
    {"Thread-7 (solve_2d)", "Thread-* (solve_2d)"},
    {"io3/writer", "io*/writer"},
    {"42", "*"},
    {"progress", "progress"},
    {"", ""},
};

START_TEST(a_pattern_leaves_out_the_last_number)
{
    struct model model = made_up_model((struct selection){0});
    ck_assert_str_eq(pool_pattern_of(&model.catalog, patterns[_i][0]), patterns[_i][1]);
    model_free(&model);
}

static void add_named_thread(struct profile *rank, const char *name, double seconds)
{
    uint32_t thread = rank->threads.count;
    made_up_cell(rank, "work", thread, METRIC_USER, seconds * 1e9);
    rank->threads.items[thread].name = xstrdup(name);
}

static const struct pool *pool_named(struct model *model, const char *pattern)
{
    return pool_table_row(&model->pools, (struct pool_key){POOL_THREADS, NULL,
                                                           catalog_word(&model->catalog, pattern)});
}

/* In one batch, and in two. */
START_TEST(pools_are_matched_across_ranks_by_name)
{
    struct profile ranks[] = {made_up_rank(), made_up_rank()};
    add_named_thread(&ranks[0], "solver-1", 2);
    add_named_thread(&ranks[0], "solver-2", 3);
    add_named_thread(&ranks[0], "sender", 1);
    add_named_thread(&ranks[1], "sender", 7);
    add_named_thread(&ranks[1], "solver-2", 4);
    struct model model = made_up_model((struct selection){0});
    struct model later = made_up_model((struct selection){0});
    add_made_up_ranks(&model, ranks, 0, 1);
    add_made_up_ranks(_i ? &later : &model, ranks, 1, 2);
    if (_i)
        model_merge(&model, &later);
    const struct pool *solvers = pool_named(&model, "solver-*");
    ck_assert(solvers->threads == 3 && solvers->cpu.sum == 9 && solvers->cpu.max == 5);
    ck_assert(solvers->busiest == 4 && solvers->idlest == 2);
    ck_assert_double_eq(pool_named(&model, "sender")->cpu.sum, 8);
    /* A row of numbered threads claims no name that some of its time did not have. */
    ck_assert_str_eq(model.threads.rows.items[1].name, "s*");
    ck_assert_str_eq(model.threads.rows.items[2].name, "solver-2");
    model_free(&model);
    model_free(&later);
    TABLE_EACH (rank, ranks)
        profile_free(rank);
}

START_TEST(pools_past_the_limit_keep_their_time)
{
    struct profile rank = made_up_rank();
    for (int i = 0; i < 2 * MOST_POOLS; i++) {
        AUTO_FREE char *name = formatted("job %d, part 1", i);
        add_named_thread(&rank, name, 1);
    }
    struct model model = model_of_ranks(&rank, 1, (struct selection){0});
    ck_assert_uint_eq(model.pools.rows.count, MOST_POOLS + 1);
    ck_assert_int_eq(model.pools.rows.items[MOST_POOLS].key.kind, POOL_REST);
    ck_assert_double_eq(model.pools.rows.items[MOST_POOLS].cpu.sum, MOST_POOLS);
    model_free(&model);
}

TEST_GROUP(pools)
{
    ADD_FOR_EACH(tests, the_main_process_is_the_real_program, families);
    ADD_FOR_EACH(tests, a_pattern_leaves_out_the_last_number, patterns);
    tcase_add_loop_test(tests, pools_are_matched_across_ranks_by_name, 0, 2);
    tcase_add_test(tests, pools_past_the_limit_keep_their_time);
}
