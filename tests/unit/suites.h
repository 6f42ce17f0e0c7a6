#pragma once

#include <check.h>

#include "base/support.h"

TCase *test_group_new(const char *name);

/* Heads the function that adds a file's tests to `tests`. CK_RUN_CASE=name runs only those. */
#define TEST_GROUP(name)                                          \
    static void add_tests(TCase *tests);                          \
    __attribute__((constructor)) static void register_tests(void) \
    {                                                             \
        add_tests(test_group_new(#name));                         \
    }                                                             \
    static void add_tests(TCase *tests)

#define ADD_FOR_EACH(tests, test, table) tcase_add_loop_test(tests, test, 0, (int)COUNT_OF(table))

/* Frees `allocated`. NULL equals only NULL. */
static inline void assert_text(char *allocated, const char *expected)
{
    ck_assert_pstr_eq(allocated, expected);
    free(allocated);
}
