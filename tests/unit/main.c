#include "tests/unit/suites.h"

int main(void)
{
    static const struct {
        const char *name;
        void (*add)(TCase *);
    } folders[] = {{"format", add_format_tests},       {"shm", add_shm_tests},
                   {"sampler", add_sampler_tests},     {"launcher", add_launcher_tests},
                   {"symbolize", add_symbolize_tests}, {"reports", add_report_tests}};
    Suite *suite = suite_create("prun");
    TABLE_EACH (folder, folders) {
        TCase *tests = tcase_create(folder->name);
        tcase_set_timeout(tests, 60);
        folder->add(tests);
        suite_add_tcase(suite, tests);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
