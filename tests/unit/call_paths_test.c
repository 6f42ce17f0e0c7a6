/* Counted calls in the model: their sites, paths and files. */
#include "reports/merge/path_folding.h"
#include "reports/merge/selection_check.h"
#include "tests/unit/made_up_ranks.h"
#include "tests/unit/suites.h"

static void allocate(struct profile *rank, const char *stack, uint64_t bytes)
{
    made_up_call(rank, stack,
                 (struct profile_call){"malloc", .group = CALLS_HEAP, .calls = 1, .bytes = bytes,
                                       .live_at_peak = bytes});
}

/* Like PETSc: every allocation goes through two wrappers. */
static struct profile solver(void)
{
    struct profile rank = made_up_rank();
    allocate(&rank, "main:1 assemble:5 reserve:7 aligned:9", 300);
    allocate(&rank, "main:2 solve:1 set_up:1 factor:5 reserve:7 aligned:9", 400);
    allocate(&rank, "main:2 solve:2 iterate:5 reserve:7 aligned:9", 280);
    allocate(&rank, "main:3 read_options:5", 20);
    made_up_cell(&rank, "main:2 solve:2 iterate:6", 0, METRIC_USER, 5e9);
    return rank;
}

static char *heap_rows(const struct model *model, enum call_key key)
{
    call_rows rows = call_tables_select(&model->calls, key, CALLS_HEAP, false);
    char *text = xstrdup("");
    ARRAY_EACH (row, rows) {
        AUTO_FREE char *path = path_text(model, key == BY_SITE ? (*row)->through : (*row)->place);
        const char *caller =
            key == BY_SITE
                ? model_function(model, model->catalog.sites.items[(*row)->place].function)->name
                : "";
        AUTO_FREE char *line = formatted("%.0f %s(%s)\n", (*row)->live_at_peak, caller, path);
        text = reconcat(text, text, line, NULL);
    }
    free(rows.items);
    return text;
}

START_TEST(sites_look_through_wrappers_and_stages_divide_the_heap)
{
    struct profile ranks[] = {solver(), solver()};
    struct model model = model_of_ranks(ranks, 2, (struct selection){0});
    assert_text(heap_rows(&model, BY_SITE), "800 factor(aligned reserve)\n"
                                            "600 assemble(aligned reserve)\n"
                                            "560 iterate(aligned reserve)\n"
                                            "40 read_options()\n");
    assert_text(heap_rows(&model, BY_PATH), "800 (main solve set_up factor reserve aligned)\n"
                                            "600 (main assemble reserve aligned)\n"
                                            "560 (main solve iterate reserve aligned)\n"
                                            "40 (main read_options)\n");
    assert_text(heap_rows(&model, BY_STAGE), "800 (main solve set_up)\n"
                                             "600 (main assemble)\n"
                                             "560 (main solve iterate)\n"
                                             "40 ()\n");
}
END_TEST

START_TEST(a_filter_keeps_counts_and_renames_no_site)
{
    struct profile rank = solver();
    char *never_sampled = "SET_UP";
    struct model model =
        model_of_ranks(&rank, 1, (struct selection){.functions = {&never_sampled, 1, 1}});
    ck_assert_ptr_null(selection_check(&model));
    assert_text(heap_rows(&model, BY_SITE), "400 factor(aligned reserve)\n");
    ck_assert(!model.calls.has_sites_only);
}
END_TEST

START_TEST(a_function_that_computes_is_no_wrapper)
{
    struct profile rank = made_up_rank();
    allocate(&rank, "main:1 first:1 step:1", 1);
    allocate(&rank, "main:2 second:1 step:1", 2);
    made_up_cell(&rank, _i ? "main:1 first:1 step:2 kernel" : "main:3", 0, METRIC_USER, 1e9);
    struct model model = model_of_ranks(&rank, 1, (struct selection){0});
    assert_text(heap_rows(&model, BY_SITE), _i ? "3 step()\n" : "2 second(step)\n1 first(step)\n");
}
END_TEST

START_TEST(a_chain_of_wrappers_that_is_too_long_loses_nothing)
{
    struct profile rank = made_up_rank();
    allocate(&rank, "main:1 first a b c d e f g h", 1);
    allocate(&rank, "main:2 second a b c d e f g h", 2);
    struct model model = model_of_ranks(&rank, 1, (struct selection){0});
    assert_text(heap_rows(&model, BY_SITE), "3 b(h g f e d c)\n");
}
END_TEST

START_TEST(live_bytes_hang_on_the_call_tree)
{
    struct profile rank = solver();
    struct model model = model_of_ranks(&rank, 1, (struct selection){.metric = "heap_live"});
    const struct function_profile *solve =
        model_profile_of(&model, function_named(&model, "solve"));
    ck_assert(solve->total[CLOCK_CPU].sum == 680 && solve->self[CLOCK_CPU].sum == 0);
    ck_assert_double_eq(model_profile_of(&model, function_named(&model, "malloc"))->self[0].sum,
                        1000);
}
END_TEST

static void do_io(struct profile *rank, const char *function, const char *file, uint64_t bytes)
{
    made_up_call(rank, NULL,
                 (struct profile_call){(char *)function, (char *)file,
                                       starts_with(function, "MPI_") ? CALLS_MPI : CALLS_IO,
                                       .module = rank->modules.count, .calls = 1, .ns = 1000000000,
                                       .bytes = bytes});
}

START_TEST(files_of_one_pattern_are_gathered)
{
    struct profile ranks[3];
    for (unsigned rank = 0; rank < 3; rank++) {
        ranks[rank] = made_up_rank();
        do_io(&ranks[rank], "read", "/run7/mesh", 10);
        for (int step = 1; rank && step <= 2; step++) {
            AUTO_FREE char *path = formatted("/run7/processor%u/%g/U", rank, step * 5e-5);
            do_io(&ranks[rank], "fopen", path, 0);
            do_io(&ranks[rank], "fwrite", path, 100);
        }
    }
    struct model model = model_of_ranks(ranks, 3, (struct selection){0});
    ck_assert_uint_eq(model.files.groups.count, 2);
    const struct file_group *mesh = model.files.groups.items, *fields = mesh + 1;
    ck_assert_str_eq(mesh->pattern, "/run7/mesh");
    ck_assert(mesh->files == 1 && mesh->ranks == 3 && mesh->bytes[IO_READ] == 30);
    ck_assert_str_eq(fields->pattern, "/run7/processor*/*/U");
    ck_assert(fields->files == 4 && fields->ranks == 2 && fields->bytes[IO_WRITE] == 400);
    ck_assert(fields->calls[IO_METADATA] == 4 && fields->time[IO_METADATA].sum == 4 &&
              fields->all_time.max == 4);
}
END_TEST

static const struct {
    const char *functions;
    enum io_kind kind;
} io_kinds[] = {
    {"read pread fread fgets getline getc fscanf MPI_File_iread_at_all", IO_READ},
    {"write pwritev fputs putc fprintf fflush fsync sendfile MPI_File_write_all", IO_WRITE},
    {"open close lseek stat readdir readlink fgetpos unlink MPI_File_set_view MPI_File_get_size",
     IO_METADATA}};

START_TEST(metadata_is_told_from_data)
{
    for (char *rest = xstrdup(io_kinds[_i].functions); rest;) {
        const char *function = strsep(&rest, " ");
        ck_assert_msg(io_kind_of(function) == io_kinds[_i].kind, "%s", function);
    }
}
END_TEST

/* With and without the file's name at the call of MPI, and then without the pwrite inside it. */
START_TEST(mpi_io_is_io_and_counts_once)
{
    struct profile rank = made_up_rank();
    *ARRAY_ADD(rank.modules) = (struct profile_module){xstrdup("/bin/app"), xstrdup(""), 0};
    do_io(&rank, "MPI_File_write", _i ? "/out.h5" : NULL, 100);
    rank.calls.items[0].ns *= 3;
    if (_i < 2)
        do_io(&rank, "pwrite", "/out.h5", 100);
    struct model model = model_of_ranks(&rank, 1, (struct selection){0});
    double shown[CALL_GROUP_COUNT] = {0}, listed[CALL_GROUP_COUNT] = {0};
    ARRAY_EACH (row, model.calls.by[BY_SITE].rows) {
        shown[row->group] += row->is_repeat ? 0 : row->bytes;
        listed[row->group] += row->bytes;
    }
    ck_assert(shown[CALLS_IO] == 100 && shown[CALLS_MPI] == 0 && listed[CALLS_MPI] == 100);
    ck_assert_double_eq(measures_total(&model.overview.measures, "io_time").sum, 3);
    ck_assert_double_eq(measures_total(&model.overview.measures, "mpi_time").sum, 0);
    double bytes = 0, seconds = 0;
    ARRAY_EACH (group, model.files.groups) {
        ck_assert(group->bytes[IO_WRITE] == 0 || strcmp(group->pattern, "/out.h5") == 0);
        bytes += group->bytes[IO_WRITE];
        seconds += group->all_time.sum;
    }
    ck_assert(bytes == 100 && seconds == 3);
}
END_TEST

enum { DISTINCT_CALLS = 12000, DISTINCT_DEPTH = 50, LARGE = 100000 };

START_TEST(small_paths_fold_and_a_late_large_one_stays)
{
    struct profile rank = made_up_rank();
    made_up_stack(&rank, "a b c d e f g");
    srand48(1);
    for (int call = 0; call < DISTINCT_CALLS; call++) {
        uint32_t node = 1;
        for (int depth = 0; depth < DISTINCT_DEPTH; depth++) {
            *ARRAY_ADD(rank.nodes) =
                (struct profile_node){node, 0, FIRST_NAMED_FRAME + 1 + lrand48() % 7};
            node = rank.nodes.count;
        }
        allocate(&rank, NULL, 1);
        rank.calls.items[call].node = node;
    }
    allocate(&rank, "last large", LARGE);
    struct model model = model_of_ranks(&rank, 1, (struct selection){.metric = "heap_bytes"});
    AUTO_FREE char *paths = heap_rows(&model, BY_STAGE);
    ck_assert(starts_with(paths, "100000 (last)\n"));
    ck_assert(model.has_small_paths && model.calls.has_small_paths);
    ck_assert_uint_lt(model.calls.paths.steps.count, MOST_PATH_STEPS / 2);
    ck_assert_double_eq(model.contexts.items[0].inclusive[CLOCK_CPU].sum, DISTINCT_CALLS + LARGE);
    const enum call_key keys[] = {BY_FUNCTION, BY_SITE, BY_PATH, BY_STAGE};
    TABLE_EACH (key, keys) {
        double bytes = 0;
        ARRAY_EACH (row, model.calls.by[*key].rows)
            bytes += row->bytes;
        ck_assert_double_eq(bytes, DISTINCT_CALLS + LARGE);
    }
}
END_TEST

TEST_GROUP(call_paths)
{
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, sites_look_through_wrappers_and_stages_divide_the_heap);
    tcase_add_test(tests, a_filter_keeps_counts_and_renames_no_site);
    tcase_add_loop_test(tests, a_function_that_computes_is_no_wrapper, 0, 2);
    tcase_add_test(tests, a_chain_of_wrappers_that_is_too_long_loses_nothing);
    tcase_add_test(tests, live_bytes_hang_on_the_call_tree);
    tcase_add_test(tests, files_of_one_pattern_are_gathered);
    ADD_FOR_EACH(tests, metadata_is_told_from_data, io_kinds);
    tcase_add_loop_test(tests, mpi_io_is_io_and_counts_once, 0, 3);
    tcase_add_test(tests, small_paths_fold_and_a_late_large_one_stays);
}
