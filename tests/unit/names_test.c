#include "base/libraries.h"
#include "reports/model/labels.h"
#include "reports/model/system_headers.h"
#include "symbolize/demangle.h"
#include "tests/unit/suites.h"

#define USERS_FILE "/home/ada/flow/src/main.cpp"

static const struct {
    const char *file;
    const char *users_file;
    bool is_system;
} headers[] = {
    {"/usr/lib/gcc/x86_64-linux-gnu/12/include/emmintrin.h", USERS_FILE, true},
    {"/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/array", USERS_FILE, true},
    {"/usr/include/eigen3/Eigen/src/Core/Dot.h", NULL, true},
    {"/home/ada/miniforge3/envs/flow/include/gsl/gsl_vector.h", USERS_FILE, true},
    {"/home/ada/spack/opt/spack/linux-zen4/gcc-13/highfive-2.9.0-x7ab/include/h.hpp", USERS_FILE,
     true},
    {"/sw/mesh/include/mesh.h", USERS_FILE, true},
    {"/home/ada/flow/third_party/json/json.hpp", USERS_FILE, true},
    {"/home/ada/flow/lib/Eigen/src/Core/Dot.h", USERS_FILE, true},
    {"/usr/include/stdlib.h", "/usr/src/flow/main.c", true},
    {"/home/ada/flow/include/grid.h", USERS_FILE, false},
    {"../include/grid.h", "main.c", false},
    {"/home/ada/flow-2.1/include/grid.h", "/home/ada/flow-2.1/src/main.cpp", false},
    {"/work/external/flow/grid.h", "/work/external/flow/main.cpp", false},
    {"/home/ada/flow/external/solver.c", USERS_FILE, false},
};

START_TEST(headers_are_judged_by_their_paths)
{
    ck_assert_int_eq(is_system_header(headers[_i].file, headers[_i].users_file),
                     headers[_i].is_system);
}
END_TEST

#define LONG_TYPE \
    "Expression<Product<Matrix<double, 3, 3>, Vector<double, 3> >, Vector<double, 3> >"

static const struct {
    const char *name;
    const char *file;
    const char *module;
    const char *label;
} pairs[][2] = {
    {{"a::f(int)", NULL, "app", "a::f"}, {"a::g(int)", NULL, "app", "a::g"}},
    {{"f(int)", NULL, "app", "f(int)"}, {"f(double)", NULL, "app", "f(double)"}},
    {{"f<2>()", NULL, "app", "f<2>()"}, {"f<3>()", NULL, "app", "f<3>()"}},
    {{"assign<" LONG_TYPE ", add_op>(Matrix&)", NULL, "app", "assign<...> [add_op]"},
     {"assign<" LONG_TYPE ", sub_op>(Matrix&)", NULL, "app", "assign<...> [sub_op]"}},
    {{"f", "/s/a.c", "app", "f (a.c:3)"}, {"f", "/s/b.c", "app", "f (b.c:3)"}},
    {{"f", "/s/x/a.c", "app", "f (x/a.c:3)"}, {"f", "/s/y/a.c", "app", "f (y/a.c:3)"}},
    {{"f", NULL, "liba.so", "f (liba.so)"}, {"f", NULL, "libb.so", "f (libb.so)"}},
    {{"f", NULL, "app", "f (1)"}, {"f", NULL, "app", "f (2)"}},
};

START_TEST(labels_are_as_short_as_keeps_them_apart)
{
    struct catalog catalog = {0};
    TABLE_EACH (function, pairs[_i])
        *ARRAY_ADD(catalog.functions) = (struct function){.name = (char *)function->name,
                                                          .module = function->module,
                                                          .file = function->file,
                                                          .line = 3,
                                                          .key = function - pairs[_i]};
    word_list labels = function_labels(&catalog, NULL, LABELS_SHORT);
    ck_assert_str_eq(labels.items[0], pairs[_i][0].label);
    ck_assert_str_eq(labels.items[1], pairs[_i][1].label);
}
END_TEST

/* A rules file, and whether it takes solver::step(int, int) of /opt/flow/libflow.so.1 out of USER.
 */
static const struct {
    const char *text;
    bool matches;
} rules[] = {
    {"MINE * \"solver::step(int, int)\"", true},
    {"MINE * solver::step(int, int)", true},
    {"mine * 'solver::step' # as in the table", true},
    {"\xef\xbb\xbf\r\n\r\n\tMINE libother* , LIBFLOW*\r\n", true},
    {"MINE /opt/flow/libflow.so.1", true},
    {"MINE flow/libflow*", true},
    {"MINE /opt/other/libflow.so.1", false},
    {"MINE * solver::Step", false},
};

START_TEST(rules_are_read_as_users_type_them)
{
    char path[] = "/tmp/prun-rules-XXXXXX";
    AUTO_CLOSE int fd = mkstemp(path);
    ck_assert_int_gt(dprintf(fd, "%s", rules[_i].text), 0);
    struct groups groups = {0};
    struct error *error = groups_load(&groups, path);
    unlink(path);
    ck_assert_ptr_null(error);
    unsigned group = groups_classify(&groups, "/opt/flow/libflow.so.1", "solver::step(int, int)");
    ck_assert_str_eq(groups.names.items[group], rules[_i].matches ? "MINE" : "USER");
}
END_TEST

static const char *const vendors_libraries[][2] = {
    {"libamdhip64.so.6", "HIP"},
    {"libhsa-runtime64.so.1", "HIP"},
    {"librocblas.so.4", "HIP"},
    {"libze_loader.so.1", "ONEAPI"},
    {"libnvpl_blas_core.so", "BLAS"},
    {"libnvpl_lapack_core.so", "LAPACK"},
    {"libamath.so", "MATH"},
    {"libcraymath.so.1", "MATH"},
    {"libnvf.so", "ETC"},
    {"libf.so.1", "ETC"},
    {"libnvomp.so", "OMP"},
    {"libflow.so.1", "USER"},
};

START_TEST(vendors_libraries_are_not_the_users)
{
    struct groups groups = {0};
    ck_assert_ptr_null(groups_load(&groups, NULL));
    unsigned group = groups_classify(&groups, vendors_libraries[_i][0], "work");
    ck_assert_str_eq(groups.names.items[group], vendors_libraries[_i][1]);
}
END_TEST

/* libstdc++ refuses symbols of this length. */
/* Else an extract would lack the lines that a report shows. */
START_TEST(no_users_library_is_named_by_symbols_alone)
{
    struct groups groups = {0};
    ck_assert_ptr_null(groups_load(&groups, NULL));
    char patterns[] = NAMED_BY_SYMBOLS;
    for (char *rest = patterns, *name; (name = strsep(&rest, ","));)
        ck_assert_msg(groups_classify_builtin(&groups, name) != GROUP_USER, "%s", name);
    groups_free(&groups);
}
END_TEST

START_TEST(a_very_long_symbol_keeps_its_outline)
{
    char *symbol = xstrdup("_ZN4mesh6refineI");
    for (int i = 0; i < 2000; i++)
        symbol = reconcat(symbol, symbol, "N4mesh4CellE", NULL);
    AUTO_FREE char *whole = reconcat(symbol, symbol, "EEvv", NULL);
    AUTO_FREE char *name = demangle(whole);
    ck_assert_msg(starts_with(name, "mesh::refine<...>(#"), "%s", name);
}
END_TEST

TEST_GROUP(names)
{
    ADD_FOR_EACH(tests, headers_are_judged_by_their_paths, headers);
    ADD_FOR_EACH(tests, labels_are_as_short_as_keeps_them_apart, pairs);
    ADD_FOR_EACH(tests, rules_are_read_as_users_type_them, rules);
    ADD_FOR_EACH(tests, vendors_libraries_are_not_the_users, vendors_libraries);
    tcase_add_test(tests, no_users_library_is_named_by_symbols_alone);
    tcase_add_test(tests, a_very_long_symbol_keeps_its_outline);
}
