#pragma once

#include <check.h>

#include "base/support.h"

/* One for each source folder. */
void add_format_tests(TCase *tests);
void add_shm_tests(TCase *tests);
void add_sampler_tests(TCase *tests);
void add_launcher_tests(TCase *tests);
void add_symbolize_tests(TCase *tests);
void add_report_tests(TCase *tests);
void add_finding_tests(TCase *tests); /* among the reports' */

#define ADD_FOR_EACH(tests, test, table) tcase_add_loop_test(tests, test, 0, (int)COUNT_OF(table))

/* Frees `allocated`. NULL equals only NULL. */
static inline void assert_text(char *allocated, const char *expected)
{
    ck_assert_pstr_eq(allocated, expected);
    free(allocated);
}
