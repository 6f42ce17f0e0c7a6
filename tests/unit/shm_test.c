#include <argz.h>
#include <pthread.h>

#include "shm/container_command.h"
#include "shm/injection.h"
#include "shm/registry.h"
#include "shm/tree.h"
#include "tests/unit/suites.h"

enum { THREADS = 4, SAMPLES = 50000 };

static struct shm *shm;

static void make_segment(uint32_t capacity)
{
    shm = xcalloc(1, sizeof *shm + capacity * sizeof shm->entries[0]);
    shm->entry_capacity = capacity;
}

/* Stacks of 1 to 6 frames out of two: 126 in all. */
static void *count_random_stacks(void *unused)
{
    struct shm_thread *thread = registry_claim_thread(shm);
    unsigned short seed[3] = {thread->id};
    AUTO_FREE struct stack *stack = xcalloc(1, sizeof *stack);
    AUTO_FREE struct tree_path *path = xcalloc(1, sizeof *path);
    thread->tid = (int32_t)thread->id;
    for (int sample = 0; sample < SAMPLES; sample++) {
        stack->depth = 1 + nrand48(seed) % 6;
        for (unsigned i = 0; i < stack->depth; i++)
            stack->frames[i] = frame_key(1, nrand48(seed) >> 8 & 1);
        tree_count(shm, thread, tree_node_of(shm, stack, path), 0, METRIC_USER, 3, 1);
    }
    return unused;
}

static const struct {
    uint32_t capacity;
    bool pools, overflows;
} tables[] = {{4000, false, false}, {600, true, false}, {150, true, true}};

START_TEST(racing_threads_lose_no_weight_however_full_the_table)
{
    make_segment(tables[_i].capacity);
    pthread_t threads[THREADS];
    TABLE_EACH (thread, threads)
        pthread_create(thread, NULL, count_random_stacks, NULL);
    TABLE_EACH (thread, threads)
        pthread_join(*thread, NULL);
    uint64_t in_cells = 0, in_pool = 0, pooled = 0, overflowed = 0;
    for (uint32_t i = 1; i < shm->entry_capacity; i++) {
        in_cells += shm->entries[i].weight;
        in_pool +=
            cell_thread_id(shm->entries[i].key) == THREAD_ID_POOL ? shm->entries[i].weight : 0;
    }
    for (int i = 0; i < THREADS; i++) {
        pooled += shm->threads[i].tally.pooled[METRIC_USER];
        overflowed += shm->threads[i].tally.overflowed[METRIC_USER];
    }
    ck_assert_uint_eq(in_cells + overflowed, 3ULL * THREADS * SAMPLES);
    ck_assert_uint_eq(in_pool, pooled);
    ck_assert_int_eq(pooled > 0, tables[_i].pools);
    ck_assert_int_eq(overflowed > 0, tables[_i].overflows);
}
END_TEST

START_TEST(a_module_is_its_path_and_its_build)
{
    make_segment(1);
    struct module_identity first = {.path = "/a", .build_id = "x", .build_id_size = 1};
    struct module_identity rebuilt = {.path = "/a", .build_id = "y", .build_id_size = 1};
    ck_assert_uint_eq(registry_add_module(shm, &first), 1);
    ck_assert_uint_eq(registry_add_module(shm, &rebuilt), 2);
    ck_assert_uint_eq(registry_add_module(shm, &first), 1);
}
END_TEST

static char **inject(char **environment, bool preload, bool hide)
{
    struct injection injection = {
        .session = "1.2", .library_folder = "/p/", .preload = preload, .hide = hide};
    return injection_apply(&injection, environment,
                           xmalloc(injection_space(&injection, environment)));
}

START_TEST(users_loader_variables_are_kept)
{
    char *given[] = {"LD_PRELOAD=a.so b.so", "LD_AUDIT=/old/" SAMPLER_LIBRARY ":mine.so",
                     "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=9999", NULL};
    char **audited = inject(given, false, false), **preloaded = inject(audited, true, false);
    ck_assert_str_eq(environment_value(audited, "LD_AUDIT"), "mine.so:/p/" SAMPLER_LIBRARY);
    ck_assert_str_eq(environment_value(audited, "LD_PRELOAD"), "a.so b.so");
    ck_assert_str_eq(environment_value(preloaded, "LD_AUDIT"), "mine.so");
    ck_assert_str_eq(environment_value(preloaded, "LD_PRELOAD"), "a.so:b.so:/p/" PRELOAD_LIBRARY);
    ck_assert_str_eq(environment_value(preloaded, "GLIBC_TUNABLES"),
                     "glibc.rtld.optional_static_tls=9999");
}
END_TEST

START_TEST(injecting_twice_changes_nothing)
{
    char **once = inject(NULL, _i, false), **twice = inject(once, _i, true);
    ck_assert_str_eq(environment_value(once, SESSION_VARIABLE), "1.2");
    for (; *once || *twice; once++, twice++)
        ck_assert_pstr_eq(*once, *twice);
}
END_TEST

START_TEST(added_variables_can_be_hidden)
{
    char **visible = injection_skip_hidden(inject((char *[]){"A=b", NULL}, _i, true));
    ck_assert_str_eq(visible[0], "A=b");
    ck_assert_ptr_null(visible[1]);
}
END_TEST

START_TEST(the_guard_goes_right_before_the_sampler)
{
    struct injection guarded = {.session = "1.2", .library_folder = "/p/", .route = ROUTE_GUARDED};
    char **given = inject((char *[]){"LD_AUDIT=mine.so", NULL}, false, false);
    char **result = injection_apply(&guarded, given, xmalloc(injection_space(&guarded, given)));
    ck_assert_str_eq(environment_value(result, "LD_AUDIT"),
                     "mine.so:/p/" GUARD_LIBRARY ":/p/" SAMPLER_LIBRARY);
}
END_TEST

START_TEST(removal_leaves_the_users_entries)
{
    char **environment = inject((char *[]){"LD_PRELOAD=a.so", "A=b", NULL}, _i, false);
    injection_remove(environment);
    ck_assert_ptr_null(environment_value(environment, "LD_AUDIT"));
    ck_assert_str_eq(environment_value(environment, "LD_PRELOAD"), "a.so");
    ck_assert_str_eq(environment_value(environment, "A"), "b");
}
END_TEST

static const struct {
    const char *folder, *command, *variable;
    bool is_seen;
} container_commands[] = {
    {"/home/u/prun/", "apptainer exec a.sif app -c", NULL, true},
    {"/home/u/prun/", "apptainer -q run --nv --env A=b a.sif", NULL, true},
    {"/home/user/prun/", "apptainer exec a.sif app", NULL, false},
    {"/home/u/prun/", "apptainer exec -c a.sif app", NULL, false},
    {"/home/u/prun/", "apptainer exec --no-such-option a.sif app", NULL, false},
    {"/home/u/prun/", "apptainer exec a.sif app", "SINGULARITY_CONTAIN=1", false},
    {"/home/u/prun/", "apptainer exec instance://a app", NULL, false},
    {"/home/u/prun/", "apptainer build a.sif a.def", NULL, false},
    {"/home/u/prun/", "apptainer exec -B", NULL, false},
    {"/sw/prun/", "apptainer exec a.sif app -B /sw", NULL, false},
    {"/sw/prun/", "apptainer exec -c -B /data,/sw/ a.sif app", NULL, true},
    {"/sw/prun/", "apptainer exec --bind=/sw:/sw:ro a.sif app", NULL, true},
    {"/sw/prun/", "apptainer exec -B /sw:/mnt a.sif app", NULL, false},
    {"/sw/prun/", "apptainer exec a.sif app", "APPTAINER_BIND=/sw", true},
};

START_TEST(a_container_sees_only_what_is_bound_in_place)
{
    char *words, *arguments[16];
    size_t size;
    argz_create_sep(container_commands[_i].command, ' ', &words, &size);
    argz_extract(words, size, arguments);
    char *environment[] = {"HOME=/home/u", (char *)container_commands[_i].variable, NULL};
    ck_assert_int_eq(container_will_see(container_commands[_i].folder, arguments, environment),
                     container_commands[_i].is_seen);
    free(words);
}
END_TEST

TEST_GROUP(shm)
{
    ADD_FOR_EACH(tests, racing_threads_lose_no_weight_however_full_the_table, tables);
    tcase_add_test(tests, a_module_is_its_path_and_its_build);
    tcase_add_test(tests, users_loader_variables_are_kept);
    tcase_add_loop_test(tests, injecting_twice_changes_nothing, 0, 2);
    tcase_add_loop_test(tests, added_variables_can_be_hidden, 0, 2);
    tcase_add_test(tests, the_guard_goes_right_before_the_sampler);
    tcase_add_loop_test(tests, removal_leaves_the_users_entries, 0, 2);
    ADD_FOR_EACH(tests, a_container_sees_only_what_is_bound_in_place, container_commands);
}
