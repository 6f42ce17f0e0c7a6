/* Linked into the sanitized prun, recorder and prun-report. As ASAN_OPTIONS in the environment,
 * these would also reach the profiled program. */

/* The Makefile defines it, but not for the linters. */
#ifndef SANITIZER_LOG
#define SANITIZER_LOG "stderr"
#endif

#define VISIBLE __attribute__((visibility("default")))

VISIBLE const char *__asan_default_options(void);
VISIBLE const char *__ubsan_default_options(void);

/* Reports go to files, since the recorder's own failure is only a warning to the user. The program
 * inherits prun's limits and signal settings, so the sanitizer must leave them alone. The programs
 * leave their memory to exit(); the fuzzer looks for leaks. */
const char *__asan_default_options(void)
{
    return "log_path='" SANITIZER_LOG "':disable_coredump=0:use_sigaltstack=0:handle_segv=0:"
           "handle_sigbus=0:handle_sigfpe=0:allocator_may_return_null=1:detect_leaks=0";
}

const char *__ubsan_default_options(void)
{
    return "log_path='" SANITIZER_LOG "':print_stacktrace=1";
}
