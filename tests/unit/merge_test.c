/* Properties of merging, on seeded random ranks. Weights are whole seconds, so that sums are exact
 * in any order. */
#include "reports/merge/finish.h"
#include "reports/merge/model_coding.h"
#include "reports/merge/model_merge.h"
#include "reports/merge/selection_check.h"
#include "reports/model/tree.h"
#include "reports/render/report.h"
#include "tests/unit/made_up_ranks.h"
#include "tests/unit/suites.h"

enum { RANKS = 9, SEEDS = 6, REGIONS = 4 };

/* No code of the model knows these two. */
#define NEW_METRIC "joules"
#define NEW_SCALAR "open_files"

static unsigned below(unsigned limit)
{
    return lrand48() % limit;
}

static uint64_t some_seconds(void)
{
    return (1 + below(9)) * UINT64_C(1000000000);
}

static char *random_stack(void)
{
    char *stack = xstrdup("main");
    for (unsigned depth = below(5); depth; depth--) {
        AUTO_FREE char *frame = formatted(" f%u:%u", below(6), 1 + below(2));
        stack = reconcat(stack, stack, frame, NULL);
    }
    return stack;
}

static void add_random_facts(struct profile *profile)
{
    AUTO_FREE char *warning = formatted("warning %u", below(3));
    json_object_update_new(
        profile->facts,
        json_pack("{so si si s[s] s[{si sf sf}] s[{ss s[{si si}]}] s{si sf}}", "host",
                  json_sprintf("host%u", below(3)), "start", 1000 + below(9), "wall_seconds",
                  900 + below(99), "warnings", warning, "counters", "total", below(99),
                  "running_share", 1 - below(3) / 4.0, "throttled_share", below(3) / 4.0, "events",
                  "name", below(2) ? "cycles" : "faults", "terms", "counter", 0, "factor", 2,
                  "timeline", "bytes", below(99), "clock_error", below(9) / 8.0));
    if (!below(3))
        json_object_update_new(profile->facts, json_pack("{sb sn si}", "ended", false, "exit_code",
                                                         "last_node", 1 + below(9)));
    *ARRAY_ADD(profile->modules) =
        (struct profile_module){xstrdup(below(3) ? "/bin/ocean" : "/bin/air"), xstrdup(""), 0};
    profile->threads.items[0].program = 1;
}

static void add_random_regions(struct profile *profile)
{
    for (uint32_t region = 1; region <= REGIONS; region++) {
        *ARRAY_ADD(profile->regions) =
            (struct profile_region){.parent = below(region), .name = formatted("r%u", below(4))};
        *ARRAY_ADD(profile->region_times) = (struct region_time){
            region, below(2) * 2, 1 + below(9), some_seconds(), .counts = {below(9)}};
    }
}

static void add_random_call(struct profile *profile)
{
    static const struct profile_call kinds[] = {{"MPI_Send", .group = CALLS_MPI},
                                                {"MPI_File_write", .group = CALLS_MPI},
                                                {"write", .group = CALLS_IO},
                                                {"open", .group = CALLS_IO},
                                                {"malloc", .group = CALLS_HEAP},
                                                {PARALLEL_REGION_NAME, .group = CALLS_OMP},
                                                {PARALLEL_WORK_NAME, .group = CALLS_OMP}};
    struct profile_call call = kinds[below(COUNT_OF(kinds))];
    AUTO_FREE char *stack = random_stack();
    AUTO_FREE char *file = formatted("out%u/%c", below(4), "UP"[below(2)]);
    call.file = call.group == CALLS_IO ? file : NULL;
    call.thread = below(2) * 2;
    call.size_bin = below(SIZE_BINS);
    call.calls = 1 + below(9);
    call.ns = some_seconds();
    call.bytes = below(999);
    call.live_at_peak = call.group == CALLS_HEAP ? below(999) : 0;
    made_up_call(profile, below(8) ? stack : NULL, call);
    /* Some calls come through code that has no site, as a JIT compiler's. */
    struct profile_node *caller = &profile->nodes.items[profile->nodes.count - 1];
    if (!below(4) && profile->calls.items[profile->calls.count - 1].node)
        caller[-1].address = MARKER_GENERATED_CODE;
}

static struct profile random_rank(void)
{
    struct profile profile = made_up_rank();
    add_random_facts(&profile);
    add_random_regions(&profile);
    if (below(4))
        profile_add_metric(&profile, (struct metric_description){NEW_SCALAR, "open files",
                                                                 UNIT_COUNT, SCOPE_RANK, MERGE_MAX})
            ->value = below(99);
    uint32_t metrics[] = {METRIC_USER,          METRIC_KERNEL,         METRIC_OFF_CPU,
                          METRIC_FIRST_COUNTER, profile.metrics.count, profile.metrics.count + 1};
    profile_add_metric(
        &profile, (struct metric_description){NEW_METRIC, "energy", "J", SCOPE_STACKS, MERGE_SUM});
    profile_add_metric(&profile, (struct metric_description){WAITING_METRIC_NAME, "waits", UNIT_NS,
                                                             SCOPE_STACKS, MERGE_SUM});
    for (int i = 0; i < 30; i++) {
        AUTO_FREE char *stack = random_stack();
        unsigned which = below(COUNT_OF(metrics));
        uint32_t thread = which == METRIC_OFF_CPU ? 0 : which == 5 ? 1 + below(2) : below(3);
        made_up_cell(&profile, stack, thread, metrics[which], (double)some_seconds());
        profile.cells.items[i].region = below(REGIONS + 1);
        profile.nodes.items[profile.nodes.count - 1].module = !below(5);
        profile.threads.items[thread].lifetime_ns += some_seconds();
        add_random_call(&profile);
    }
    profile.threads.items[1].name = formatted("%s-%u", below(2) ? "solver" : "sender", below(3));
    profile.threads.items[1].flags = below(2) ? THREAD_LEADER : 0;
    return profile;
}

static void make_random_ranks(struct profile ranks[RANKS], int seed)
{
    srand48(seed);
    for (int rank = 0; rank < RANKS; rank++)
        ranks[rank] = random_rank();
}

static struct bytes encoded(struct model *model)
{
    struct bytes bytes = {0};
    /* It makes no difference how many empty profiles are at the end. */
    model_profile_of(model, model->catalog.functions.count - 1);
    model_encode(model, &bytes);
    return bytes;
}

/* Splits the ranks at random, again and again. Half of the parts go through the cache's form. */
static void merge_in_groups(struct model *model, const struct profile *ranks, unsigned first,
                            unsigned end)
{
    for (unsigned next; first < end; first = next) {
        next = first + 1 + below(end - first);
        struct model part = made_up_model(model->selection);
        if (below(2))
            merge_in_groups(&part, ranks, first, next);
        else
            add_made_up_ranks(&part, ranks, first, next);
        if (below(2)) {
            AUTO_BYTES struct bytes bytes = encoded(&part);
            struct reader in = reader_of(&bytes);
            model_free(&part);
            part = made_up_model(model->selection);
            ck_assert(model_decode(&in, &part) && !reader_has_more(&in));
        }
        model_merge(model, &part);
        model_free(&part);
    }
}

/* With every view, so that a field which the description lacks shows. The caller frees it. */
static char *whole_report(struct model *model)
{
    struct report_settings settings = {
        .names_views = true, .clock = CLOCK_NOT_CHOSEN, .shows_all_rows = true};
    for (const struct view *view = views; view->name; view++)
        if (!(view->needs & NEEDS_TIMELINE))
            *ARRAY_ADD(settings.views) = view;
    char *text;
    size_t size;
    struct report report = {open_memstream(&text, &size), model, model, model, &settings};
    model_finish(model);
    ck_assert_ptr_null(write_json(&report));
    fclose(report.out);
    free(settings.views.items);
    /* That depends on today's date. */
    for (char *age = text; (age = strstr(age, "oldest save is "));)
        memset(age, '?', strcspn(age, "\""));
    return text;
}

static char *f1[] = {"f1"};
static const struct selection selections[] = {{.by_line = true},
                                              {.metric = NEW_METRIC},
                                              {.metric = "heap_live", .keeps_leaves = true},
                                              {.metric = "cycles"},
                                              {.functions = {f1, 1, 1}}};

START_TEST(any_grouping_and_the_cache_give_the_same_model)
{
    struct profile ranks[RANKS];
    make_random_ranks(ranks, _i);
    struct selection selection = selections[_i % COUNT_OF(selections)];
    struct model in_one_pass = made_up_model(selection), in_groups = made_up_model(selection);
    add_made_up_ranks(&in_one_pass, ranks, 0, RANKS);
    merge_in_groups(&in_groups, ranks, 0, RANKS);
    AUTO_BYTES struct bytes expected = encoded(&in_one_pass);
    AUTO_BYTES struct bytes got = encoded(&in_groups);
    AUTO_FREE char *expected_report = whole_report(&in_one_pass);
    AUTO_FREE char *report = whole_report(&in_groups);
    size_t same = 0;
    while (report[same] && report[same] == expected_report[same])
        same++;
    size_t from = same - MIN(same, 200);
    ck_assert_msg(report[same] == expected_report[same], "%.300s\nis not\n%.300s", report + from,
                  expected_report + from);
    ck_assert(got.size == expected.size && memcmp(got.data, expected.data, got.size) == 0);
}
END_TEST

static double cells_of(const struct profile *profile, const char *metric)
{
    double sum = 0;
    ARRAY_EACH (cell, profile->cells)
        if (strcmp(profile->metrics.items[cell->metric].name, metric) == 0)
            sum += (double)cell->weight;
    return sum;
}

static double bytes_of(const struct profile *profile, const char *function)
{
    double sum = 0;
    ARRAY_EACH (call, profile->calls)
        sum += strcmp(call->name, function) == 0 ? (double)call->bytes : 0;
    return sum;
}

static double true_total(const struct profile *rank, const char *measure)
{
    if (strcmp(measure, CPU_MEASURE) == 0)
        return (cells_of(rank, "user") + cells_of(rank, "kernel")) / 1e9;
    if (strcmp(measure, "io_bytes") == 0)
        return bytes_of(rank, "write") + bytes_of(rank, "open") + bytes_of(rank, "MPI_File_write");
    return strcmp(measure, "mpi_bytes") == 0       ? bytes_of(rank, "MPI_Send")
           : strcmp(measure, "heap_bytes") == 0    ? bytes_of(rank, "malloc")
           : strcmp(measure, WAITING_MEASURE) == 0 ? cells_of(rank, measure) / 1e9
                                                   : cells_of(rank, measure);
}

static const char *const measures[] = {NEW_METRIC,  CPU_MEASURE, WAITING_MEASURE,
                                       "mpi_bytes", "io_bytes",  "heap_bytes"};

START_TEST(every_table_has_all_of_the_chosen_measure)
{
    struct profile ranks[RANKS];
    make_random_ranks(ranks, _i);
    double sum = 0, max = 0, in_functions = 0, in_tables = 0;
    TABLE_EACH (rank, ranks) {
        sum += true_total(rank, measures[_i]);
        max = MAX(max, true_total(rank, measures[_i]));
    }
    struct model model = model_of_ranks(ranks, RANKS, (struct selection){.metric = measures[_i]});
    ck_assert_ptr_null(selection_check(&model));
    ARRAY_EACH (function, model.profiles)
        in_functions += function->self[CLOCK_CPU].sum;
    ARRAY_EACH (program, model.programs)
        in_tables += program->tables[CLOCK_CPU].total.time.sum;
    const struct spread spreads[] = {model_measure(&model)->total,
                                     model.contexts.items[0].inclusive[CLOCK_CPU],
                                     model.lines[CLOCK_CPU].total.time};
    TABLE_EACH (spread, spreads)
        ck_assert(spread->sum == sum && spread->max == max);
    ck_assert(sum > 0 && in_functions == sum && in_tables == sum);
}
END_TEST

START_TEST(sampled_addresses_keep_their_time)
{
    struct profile ranks[RANKS];
    make_random_ranks(ranks, 2);
    double expected = 0, kept = 0;
    TABLE_EACH (rank, ranks)
        ARRAY_EACH (cell, rank->cells)
            if (rank->nodes.items[cell->node - 1].module && cell->metric <= METRIC_KERNEL)
                expected += (double)cell->weight / 1e9;
    struct model model = model_of_ranks(ranks, RANKS, (struct selection){0});
    ARRAY_EACH (address, model.addresses)
        kept += address->amounts[CLOCK_CPU];
    ck_assert(expected > 0 && kept == expected);
}
END_TEST

START_TEST(a_new_scalar_is_spread_over_the_ranks_that_have_it)
{
    struct profile ranks[RANKS];
    make_random_ranks(ranks, 1);
    double sum = 0, count = 0;
    TABLE_EACH (rank, ranks) {
        const struct profile_metric *scalar = profile_find_metric(rank, NEW_SCALAR);
        sum += scalar ? (double)scalar->value : 0;
        count += scalar != NULL;
    }
    struct model model = model_of_ranks(ranks, RANKS, (struct selection){.metric = "Open_Files"});
    const struct measure *scalar = model_measure(&model);
    ck_assert(scalar->is_scalar && scalar->total.sum == sum && scalar->ranks == count);
    ck_assert(count > 0 && count < RANKS);
    ck_assert_ptr_nonnull(strstr(selection_check(&model)->message, "one value for each rank"));
}
END_TEST

START_TEST(waits_of_other_threads_are_in_no_clock)
{
    struct profile rank = made_up_rank();
    uint32_t waiting = rank.metrics.count;
    profile_add_metric(&rank, (struct metric_description){WAITING_METRIC_NAME, "waits", UNIT_NS,
                                                          SCOPE_STACKS, MERGE_SUM});
    made_up_cell(&rank, "main", 0, METRIC_OFF_CPU, 1e9);
    made_up_cell(&rank, "worker", 1, METRIC_USER, 2e9);
    made_up_cell(&rank, "worker idle", 1, waiting, 4e9);
    made_up_cell(&rank, "kernel", 2, METRIC_USER, 8e9);
    rank.threads.items[2].flags = THREAD_STREAM;
    struct model model = model_of_ranks(&rank, 1, (struct selection){0});
    const struct context *root = model.contexts.items;
    ck_assert(root->inclusive[CLOCK_WALL].sum == 1 && root->inclusive[CLOCK_CPU].sum == 2);
    ck_assert_double_eq(model_profile_of(&model, function_named(&model, "idle"))->waiting.sum, 4);
    ck_assert_double_eq(model.threads.rows.items[1].waiting, 4);
    ck_assert_double_eq(measures_total(&model.overview.measures, "device_time").sum, 8);
}
END_TEST

static const char *const imposed_rows[] = {WAITING_FOR_CORE_NAME, PRUN_NAME};

START_TEST(imposed_time_keeps_its_row_under_the_call_and_not_under_its_insides)
{
    struct profile rank = made_up_rank();
    made_up_cell(&rank, "main call inside leaf", 0, METRIC_USER, 1e9);
    /* Markers stand in for the frames of a library. */
    for (size_t frame = 2; frame < 5; frame++)
        rank.named_frames.items[frame].kind = xstrdup(FRAME_MARKER);
    rank.named_frames.items[4].name = xstrdup(imposed_rows[_i]);
    struct model model = model_of_ranks(&rank, 1, (struct selection){0});
    tree nodes = tree_of_contexts(&model, CLOCK_WALL, false);
    ck_assert_uint_eq(nodes.count, 5);
    ck_assert_str_eq(nodes.items[3].name, "call");
    ck_assert_str_eq(nodes.items[4].name, imposed_rows[_i]);
    ck_assert_double_eq(nodes.items[4].exclusive.sum, 1);
}
END_TEST

START_TEST(a_changed_cache_is_refused_or_harmless)
{
    struct profile ranks[RANKS];
    make_random_ranks(ranks, _i);
    struct model whole = made_up_model((struct selection){0});
    add_made_up_ranks(&whole, ranks, 0, 2);
    size_t refused = 0;
    for (int round = 0; round < 50; round++) {
        AUTO_BYTES struct bytes bytes = encoded(&whole);
        bool is_cut = round % 5 == 0;
        if (is_cut)
            bytes.size = below(bytes.size);
        else
            bytes.data[below(bytes.size)] = below(256);
        struct reader in = reader_of(&bytes);
        struct model read = made_up_model(whole.selection), merged = made_up_model(whole.selection);
        if (model_decode(&in, &read)) {
            ck_assert(!is_cut);
            model_merge(&merged, &read);
            free(whole_report(&merged));
        } else {
            refused++;
        }
        model_free(&read);
        model_free(&merged);
    }
    ck_assert_uint_gt(refused, 10);
}
END_TEST

TEST_GROUP(merge)
{
    tcase_add_loop_test(tests, any_grouping_and_the_cache_give_the_same_model, 0,
                        SEEDS * (int)COUNT_OF(selections));
    ADD_FOR_EACH(tests, every_table_has_all_of_the_chosen_measure, measures);
    tcase_add_test(tests, sampled_addresses_keep_their_time);
    tcase_add_test(tests, a_new_scalar_is_spread_over_the_ranks_that_have_it);
    tcase_add_test(tests, waits_of_other_threads_are_in_no_clock);
    ADD_FOR_EACH(tests, imposed_time_keeps_its_row_under_the_call_and_not_under_its_insides,
                 imposed_rows);
    tcase_add_loop_test(tests, a_changed_cache_is_refused_or_harmless, 0, SEEDS);
}
