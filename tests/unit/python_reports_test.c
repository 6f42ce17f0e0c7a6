/* Python in the model, on made-up runs. A stack is written from the root. A word with a colon is a
 * Python frame, FILE:NAME[:LINE]; one in square brackets is a marker; any other is native code in a
 * module of that name. */
#include "reports/analysis/findings/findings.h"
#include "reports/analysis/python_sums.h"
#include "reports/model/python_code.h"
#include "tests/unit/made_up_ranks.h"
#include "tests/unit/suites.h"

#define STANDARD "/usr/lib/python3.11/"
#define PACKAGES STANDARD "site-packages/"
#define SCRIPT "python3.11 app.py:<module>:1 python3.11 "
#define IMPORT "<importlib>:_find_and_load <importlib>:exec_module python3.11 "
#define THREAD "libc.so.6 python3.11 " STANDARD "threading.py:Thread.run "
#define GIL " python3.11 libc.so.6 [gil]"

enum { WALL = 10, RANKS = 2 };

static uint64_t add_named(struct profile *profile, const char *kind, const char *name,
                          const char *file, unsigned line)
{
    *ARRAY_ADD(profile->named_frames) =
        (struct named_frame){xstrdup(kind), xstrdup(name), xstrdup(file), 1, line};
    return FIRST_NAMED_FRAME + profile->named_frames.count - 1;
}

static struct profile_node frame_of(struct profile *profile, char *word)
{
    if (strcmp(word, "[core]") == 0)
        return (struct profile_node){.address = MARKER_WAITING_FOR_CORE};
    if (strcmp(word, "[gil]") == 0)
        return (struct profile_node){
            .address = add_named(profile, FRAME_MARKER, WAITING_FOR_GIL_NAME, "", 0)};
    if (!strchr(word, ':')) {
        *ARRAY_ADD(profile->modules) =
            (struct profile_module){.path = concat("/absent/", word, NULL), .id = xstrdup("")};
        return (struct profile_node){.module = profile->modules.count, .address = 64};
    }
    const char *file = strsep(&word, ":"), *name = strsep(&word, ":");
    file = strcmp(file, "<importlib>") == 0 ? "<frozen importlib._bootstrap>" : file;
    return (struct profile_node){.address = add_named(profile, FRAME_PYTHON, name, file,
                                                      word ? strtoul(word, NULL, 10) : 1)};
}

static uint32_t add_stack(struct profile *profile, const char *stack)
{
    AUTO_FREE char *copy = xstrdup(stack);
    uint32_t parent = 0;
    for (char *rest = copy; rest; parent = profile->nodes.count) {
        struct profile_node node = frame_of(profile, strsep(&rest, " "));
        node.parent = parent;
        *ARRAY_ADD(profile->nodes) = node;
    }
    return parent;
}

struct stretch {
    const char *stack;
    double seconds;
    unsigned thread;
    bool waits;
};

/* The list ends with a NULL stack. */
static struct profile rank_of(const struct stretch *stretches, const char *affinity)
{
    struct profile profile = made_up_rank();
    json_object_set_new(profile.facts, "wall_seconds", json_real(WALL));
    json_object_set_new(profile.facts, "affinity", json_string(affinity ? affinity : "0-63"));
    profile_add_metric(&profile, (struct metric_description){.name = WAITING_METRIC_NAME,
                                                             .label = "waits",
                                                             .unit = UNIT_NS});
    uint32_t others_wait = profile.metrics.count - 1;
    for (const struct stretch *stretch = stretches; stretch->stack; stretch++) {
        while (profile.threads.count <= stretch->thread) {
            uint32_t order = profile.threads.count;
            ARRAY_ADD(profile.threads)->order = order;
        }
        uint32_t node = add_stack(&profile, stretch->stack);
        *ARRAY_ADD(profile.cells) =
            (struct profile_cell){.node = node,
                                  .thread = stretch->thread,
                                  .metric = !stretch->waits   ? METRIC_USER
                                            : stretch->thread ? others_wait
                                                              : METRIC_OFF_CPU,
                                  .samples = (uint64_t)(250 * stretch->seconds),
                                  .weight = (uint64_t)(1e9 * stretch->seconds)};
    }
    return profile;
}

static struct model model_of(const struct stretch *stretches, const char *affinity)
{
    struct profile ranks[RANKS];
    TABLE_EACH (rank, ranks)
        *rank = rank_of(stretches, affinity);
    return model_of_ranks(ranks, RANKS, (struct selection){0});
}

/* A module's native code has the module's name. */
static const char *name_of(const struct model *model, uint32_t number)
{
    const struct function *function = model_function(model, number);
    return function->module && !function->kind ? function->module : function->name;
}

static const struct charge {
    const char *stack;
    const char *tree; /* the path that has its time */
    const char *row, *group;
    unsigned line;
} charges[] = {
    {SCRIPT "app.py:f:7 python3.11 libpython3.11.so", "<module> f", "f", "USER", 7},
    {SCRIPT "app.py:_start:7", "<module> _start", "_start", "USER", 7},
    {SCRIPT "app.py:f:7 lib-dynload/_ctypes.so libffi.so.8 libblas.so.3 libm.so.6",
     "<module> f libblas.so.3", "libblas.so.3", "BLAS", 7},
    {SCRIPT "app.py:f:7 python3.11 libjemalloc.so libc.so.6", "<module> f", "f", "USER", 7},
    {SCRIPT "app.py:f:7 mine.so libjemalloc.so", "<module> f mine.so libjemalloc.so",
     "libjemalloc.so", "HEAP", 7},
    {SCRIPT "app.py:f:7 mine.so python3.11 app.py:g:9 python3.11", "<module> f mine.so g", "g",
     "USER", 9},
    {SCRIPT "app.py:f:7 " STANDARD "json/__init__.py:dumps " STANDARD "json/encoder.py:encode",
     "<module> f dumps", "dumps", "PYTHON", 7},
    {SCRIPT "app.py:f:7 " STANDARD "pathlib.py:read_text python3.11 libaio.so",
     "<module> f read_text libaio.so", "libaio.so", "IO", 7},
    {SCRIPT "app.py:f:7 " PACKAGES "numpy/lib.py:ones:90 site-packages/numpy/core.so",
     "<module> f ones core.so", "core.so", "NUMPY", 7},
    {SCRIPT "app.py:f:7 " PACKAGES "gpaw/xc.py:energy:90", "<module> f energy", "energy", "USER",
     90},
    {SCRIPT "app.py:f:7 site-packages/mpi4py/MPI.so libmpi.so.40 libc.so.6",
     "<module> f libmpi.so.40", "libmpi.so.40", "MPI", 7},
    {SCRIPT "app.py:f:7" GIL, "<module> f " WAITING_FOR_GIL_NAME, WAITING_FOR_GIL_NAME, "PYTHON",
     7},
    {SCRIPT IMPORT "big.py:<module>:3 " IMPORT "small.py:<module>:4 libaio.so",
     "<module> [imports] <module> <module>", IMPORTS_NAME, "PYTHON", 1},
    {SCRIPT IMPORT "site-packages/mpi4py/MPI.so libmpi.so.40", "<module> [imports] libmpi.so.40",
     "libmpi.so.40", "MPI", 1},
    {"python3.11 python3.11 libjemalloc.so", INTERPRETER_NAME, INTERPRETER_NAME, "PYTHON", 0},
    {"libc.so.6 app libpython3.11.so app.py:f:7 libpython3.11.so", "libc.so.6 app f", "f", "USER",
     7},
};

START_TEST(time_is_charged_past_the_interpreter)
{
    const struct charge *charge = &charges[_i];
    struct model model = model_of((struct stretch[]){{charge->stack, .seconds = 1},
                                                     {SCRIPT "app.py:other", .seconds = 0},
                                                     {0}},
                                  NULL);
    char *tree = xstrdup("");
    ARRAY_EACH (context, model.contexts)
        if (context->exclusive[CLOCK_WALL].sum > 0)
            for (const struct context *at = context; at != model.contexts.items;
                 at = &model.contexts.items[at->parent])
                tree = reconcat(tree, name_of(&model, at->function), *tree ? " " : "", tree, NULL);
    assert_text(tree, charge->tree);
    const struct time_row *row = model.programs.items[0].tables[CLOCK_WALL].rows.items;
    ck_assert_str_eq(name_of(&model, row->subject), charge->row);
    ck_assert_str_eq(model.catalog.groups->names.items[model_function(&model, row->subject)->group],
                     charge->group);
    ck_assert_double_eq(model.profiles.items[row->subject].charged.sum, RANKS);
    ck_assert_double_eq(model.profiles.items[row->subject].total[CLOCK_WALL].sum, RANKS);
    ck_assert_uint_eq(model.catalog.sites.items[model.lines[CLOCK_WALL].rows.items[0].subject].line,
                      charge->line);
    model_free(&model);
}
END_TEST

START_TEST(an_interpreter_whose_frames_were_not_read_keeps_its_rows)
{
    struct model model =
        model_of((struct stretch[]){{"python3.8 python3.8", .seconds = 1}, {0}}, NULL);
    ck_assert_str_eq(
        name_of(&model, model.programs.items[0].tables[CLOCK_WALL].rows.items->subject),
        "python3.8");
    model_free(&model);
}
END_TEST

static char *sums_text(const struct model *model, enum python_key key, bool main_thread_only)
{
    python_sums sums = python_sums_of(model, key, main_thread_only);
    char *text = xstrdup("");
    ARRAY_EACH (sum, sums) {
        const double *seconds = sum->seconds;
        AUTO_FREE char *row =
            formatted("%s%s:%u %g %g %g %g %g; ", sum->parent ? ">" : "",
                      sum->name ? sum->name : name_of(model, sum->site.function), sum->site.line,
                      seconds[IN_INTERPRETER] / RANKS, seconds[IN_NATIVE_CODE] / RANKS,
                      seconds[WAITING_FOR_GIL] / RANKS, seconds[BLOCKED_OTHERWISE] / RANKS,
                      seconds[WAITING_FOR_CORE] / RANKS);
        text = reconcat(text, text, sum->total > 0 ? row : "", NULL);
    }
    python_sums_free(&sums);
    return text;
}

START_TEST(each_second_is_in_one_column_of_one_row)
{
    static const struct stretch stretches[] = {
        {SCRIPT "app.py:f:7 python3.11 libjemalloc.so", .seconds = 1},
        {SCRIPT "app.py:f:7 mine.so python3.11", .seconds = 2},
        {SCRIPT "app.py:f:8" GIL, 3, .waits = true},
        {THREAD "app.py:f:8 python3.11 libc.so.6", 4, 1, true},
        {THREAD "app.py:f:8" GIL " [core]", 5, 1, true},
        {SCRIPT IMPORT PACKAGES "scipy/linalg/__init__.py:<module>", .seconds = 6},
        {SCRIPT IMPORT "libaio.so", 7, .waits = true},
        {"libc.so.6 libopenblas.so.0", 8, .thread = 2},
        {0}};
    struct model model = model_of(stretches, NULL);
    assert_text(sums_text(&model, BY_PYTHON_FUNCTION, false),
                "f:1 1 2 3 4 5; [imports]:0 6 0 0 7 0; >scipy:0 6 0 0 0 0; >scipy.linalg:0 6 0 0 0 "
                "0; >[finding and loading]:0 0 0 0 7 0; libopenblas.so.0:0 0 8 0 0 0; ");
    assert_text(sums_text(&model, BY_PYTHON_LINE, true),
                "f:7 1 2 0 0 0; f:8 0 0 3 0 0; <module>:1 6 0 0 7 0; ");
    model_free(&model);
}
END_TEST

#define WORK SCRIPT "app.py:solve"
#define SCIPY SCRIPT IMPORT PACKAGES "scipy/fft.py:<module>"
#define IN_THREAD THREAD "app.py:count"
#define JOIN SCRIPT "libc.so.6"
#define BLAS " libopenblas.so.0"

static const struct scenario {
    const char *kind; /* of the one finding; or NULL for none */
    double seconds;
    const char *words;
    const char *affinity;
    struct stretch stretches[6];
} scenarios[] = {
    {"imports", 4, "most in scipy (4.00 s); importing less",
     .stretches = {{SCIPY, .seconds = 4}, {WORK, .seconds = 6}}},
    {"imports", 4, "shared file system",
     .stretches = {{SCIPY, 4, .waits = true}, {WORK, .seconds = 6}}},
    {NULL, .stretches = {{SCIPY, .seconds = 0.9}, {WORK, .seconds = 9.1}}},
    {"gil", 5, "wait for 10.00 s in all, and take turns mostly in count",
     .stretches = {{JOIN, 10, .waits = true},
                   {IN_THREAD, 5, .thread = 1},
                   {IN_THREAD GIL, 5, 1, true},
                   {IN_THREAD, 5, .thread = 2},
                   {IN_THREAD GIL, 5, 2, true}}},
    /* A monitor that wakes often is mostly in the queue, and delays nothing. */
    {NULL, .stretches = {{WORK, .seconds = 10},
                         {IN_THREAD, 0.1, .thread = 1},
                         {IN_THREAD GIL, 8, 1, true}}},
    {"blas_threads",
     5,
     "4 of them in ranks 0-1 share 2 cores (0-1), and each waits 5.00 s",
     "0-1",
     {{WORK BLAS, .seconds = 5},
      {WORK BLAS " [core]", 5, .waits = true},
      {"libc.so.6" BLAS, 5, .thread = 1},
      {"libc.so.6" BLAS " [core]", 5, 1, true}}},
    {"blas_threads",
     5,
     "OPENBLAS_NUM_THREADS and OMP_NUM_THREADS to 1 could",
     "0-2",
     {{WORK BLAS, .seconds = 5},
      {WORK BLAS " [core]", 5, .waits = true},
      {"libc.so.6" BLAS, 5, .thread = 1},
      {"libc.so.6" BLAS " [core]", 5, 1, true}}},
    {NULL, .affinity = "0-3", {{WORK BLAS, .seconds = 10}, {"libc.so.6" BLAS, 10, .thread = 1}}},
    /* These are the script's own threads. */
    {"shared_cores",
     5,
     "busy threads",
     "0-1",
     {{WORK BLAS, .seconds = 5},
      {WORK BLAS " [core]", 5, .waits = true},
      {IN_THREAD BLAS, 5, .thread = 1},
      {IN_THREAD BLAS " [core]", 5, 1, true}}},
};

START_TEST(a_fault_of_a_script_is_found_and_nothing_else)
{
    const struct scenario *scenario = &scenarios[_i];
    struct model model = model_of(scenario->stretches, scenario->affinity);
    finding_list findings = findings_of(&model);
    ck_assert_msg(findings.count == (scenario->kind != NULL), "%s",
                  findings.count ? findings.items[findings.count - 1].text : "none");
    ARRAY_EACH (finding, findings) {
        ck_assert_pstr_eq(finding->kind, scenario->kind);
        ck_assert_double_eq_tol(finding->seconds, scenario->seconds, 1e-4);
        ck_assert_msg(strstr(finding->text, scenario->words), "%s", finding->text);
    }
    findings_free(&findings);
    model_free(&model);
}
END_TEST

static const struct {
    const char *file, *module;
    bool is_standard;
} files[] = {
    {"/usr/lib/python3.11/json/decoder.py", "json.decoder", true},
    {"/opt/spack-packages/x/lib64/python3.13t/json/__init__.py", "json", true},
    {"/app/lib/python311.zip/os.py", "os", true},
    {"<frozen importlib.util>", "importlib.util", true},
    {"/usr/lib/python3/dist-packages/gpaw/xc/__init__.py", "gpaw.xc", false},
    {"/env/lib/python3.9/site-packages/six.py", "six", false},
    {"/home/me/lib/python3/json/__init__.py", "json", false},
    {"app.py", "app", false},
};

START_TEST(a_file_tells_its_module)
{
    assert_text(python_module_name(files[_i].file), files[_i].module);
    ck_assert_int_eq(python_file_is_standard(files[_i].file), files[_i].is_standard);
}
END_TEST

TEST_GROUP(python_reports)
{
    ADD_FOR_EACH(tests, time_is_charged_past_the_interpreter, charges);
    tcase_add_test(tests, an_interpreter_whose_frames_were_not_read_keeps_its_rows);
    tcase_add_test(tests, each_second_is_in_one_column_of_one_row);
    ADD_FOR_EACH(tests, a_fault_of_a_script_is_found_and_nothing_else, scenarios);
    ADD_FOR_EACH(tests, a_file_tells_its_module, files);
}
