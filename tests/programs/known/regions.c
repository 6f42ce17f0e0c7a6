/* Regions of known counts and lengths, through the APIs of libprun. */
#include <VT.h>
#include <fcntl.h>
#include <pat_api.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../burn.h"

void Tau_start(const char *name);
void Tau_stop(const char *name);
void tau_start_(const char *name, int length);
void tau_stop_(const char *name, int length);
void Tau_enable_instrumentation(void);
void Tau_disable_instrumentation(void);
void perfflow_weave_before(int async, const char *module, const char *function, const char *scope,
                           const char *flow, const char *pointcut);
void perfflow_weave_after(int async, const char *module, const char *function, const char *scope,
                          const char *flow, const char *pointcut);

DEFINE_BURNER(wanted)
DEFINE_BURNER(unwanted)

#define IN_REGION(name) \
    for (int is_open = PAT_region_push(name); is_open; is_open = !PAT_region_pop(name))

static void loops(char **arguments)
{
    for (int i = 0; i < 1000; i++) {
        REQUIRE(PAT_region_begin(1, "loop1") == PAT_API_OK);
        SPIN(100000);
        REQUIRE(PAT_region_end(1) == PAT_API_OK);
        PAT_region_begin(2, "loop2");
        SPIN(200000);
        PAT_region_end(2);
    }
    printf("%d", PAT_record(PAT_STATE_QUERY));
    printf("%d", PAT_record(PAT_STATE_OFF));
    printf("%d", PAT_record(PAT_STATE_QUERY));
    printf("%d", PAT_record(PAT_STATE_ON));
    printf("%d\n", PAT_region_push(arguments[2]));
}

static void nested(char **arguments)
{
    (void)arguments;
    unwanted(0.05);
    TIMED("outer") IN_REGION("outer")
    {
        unwanted(0.1);
        TIMED("inner") IN_REGION("inner") wanted(0.2);
        TIMED("asleep") IN_REGION("asleep") usleep(300000);
    }
}

static void touch_pages(size_t count)
{
    char *pages = mmap(NULL, count * getpagesize(), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, count * getpagesize(), MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        pages[i * getpagesize()] = 1;
}

static void faults(char **arguments)
{
    IN_REGION("outer")
    {
        touch_pages(300);
        for (int i = 0; i < 10; i++)
            IN_REGION("inner")
        touch_pages(70);
    }
    if (!arguments[2])
        return;
    /* Files of its own under every number that the counters might have had. */
    for (int fd = 3; fd < 5000; fd++)
        close(fd);
    int file = open(arguments[2], O_RDONLY);
    for (int fd = file + 1; fd < 5000; fd++)
        dup2(file, fd);
    IN_REGION("later")
    touch_pages(4000);
    REQUIRE(lseek(file, 0, SEEK_CUR) == 0);
}

static void switched(char **arguments)
{
    (void)arguments;
    TIMED("off")
    {
        PAT_record(PAT_STATE_OFF);
        IN_REGION("unseen")
        {
            unwanted(0.2);
            usleep(200000);
            REQUIRE(write(STDERR_FILENO, "", 0) == 0);
            touch_pages(5000);
        }
        PAT_region_push("across");
        unwanted(0.1);
        PAT_record(PAT_STATE_ON);
    }
    TIMED("across")
    {
        wanted(0.2);
        PAT_region_pop("across");
    }
}

static void steps(char **arguments)
{
    (void)arguments;
    unwanted(0.1);
    IN_REGION("run")
    for (int step = 1; step <= 6; step++)
        IN_REGION("step")
    (step == 3 || step == 4 ? wanted : unwanted)(0.1);
}

static void by_the_clock(char **arguments)
{
    (void)arguments;
    double start = seconds_on(CLOCK_MONOTONIC);
    IN_REGION("all")
    for (double now; (now = seconds_on(CLOCK_MONOTONIC) - start) < 1.6;)
        (now > 0.2 && now < 1.2 ? wanted : unwanted)(0.005);
}

static void mismatched(char **arguments)
{
    (void)arguments;
    printf("%d", PAT_region_pop("never begun"));
    printf("%d\n", PAT_region_end(7));
    for (int i = 0; i < 1000; i++)
        IN_REGION("outer")
    PAT_region_push("forgotten");
    PAT_region_begin(3, "at exit");
    wanted(0.1);
}

static void interleaved(char **arguments)
{
    (void)arguments;
    PAT_region_push("first");
    Tau_start("second");
    PAT_region_pop("first");
    wanted(0.1);
    Tau_stop("second");
}

static void *annotate(void *unused)
{
    for (int i = 0; i < 10; i++)
        IN_REGION("task")
    SPIN(1000);
    return unused;
}

static void *switch_itself_off(void *unused)
{
    PAT_record(PAT_STATE_OFF);
    unwanted(0.1);
    return annotate(unused);
}

static void threads(char **arguments)
{
    pthread_t thread;
    for (int left = (int)strtol(arguments[2], NULL, 10); left >= 0; left--) {
        pthread_create(&thread, NULL, left ? annotate : switch_itself_off, NULL);
        pthread_join(thread, NULL);
    }
    IN_REGION("team")
    {
#pragma omp parallel num_threads(2)
        {
            wanted(0.15);
            IN_REGION("part")
            SPIN(1000);
        }
    }
}

static void forked(char **arguments)
{
    (void)arguments;
    IN_REGION("around")
    {
        pid_t child = fork();
        annotate(NULL);
        if (child)
            waitpid(child, NULL, 0);
    }
}

static void writes(char **arguments)
{
    (void)arguments;
    int ends[2];
    char byte = 0;
    REQUIRE(pipe(ends) == 0);
    if (!fork()) {
        /* More than its parent, and too little to be the rank's work. */
        unwanted(0.008);
        usleep(300000);
        _exit(write(ends[1], &byte, 1) != 1);
    }
    IN_REGION("input")
    REQUIRE(read(ends[0], &byte, 1) == 1);
}

static void other_apis(char **arguments)
{
    int handle, again;
    REQUIRE(VT_initialize(NULL, &arguments) == VT_OK &&
            VT_funcdef("vt", VT_NOCLASS, &handle) == VT_OK);
    REQUIRE(VT_funcdef("vt", VT_NOCLASS, &again) == VT_OK && again == handle && VT_begin(99) < 0);
    for (int i = 0; i < 5; i++) {
        if (i == 1)
            VT_traceoff();
        if (i == 2)
            Tau_disable_instrumentation();
        VT_begin(handle);
        Tau_start("tau");
        tau_start_("padded   ", 9);
        perfflow_weave_before(0, "a.cpp", "_ZN2ns5solveEi", "NA", "NA", "around");
        perfflow_weave_before(0, "a.cpp", "only_before", "NA", "NA", "before");
        perfflow_weave_after(0, "a.cpp", "_ZN2ns5solveEi", "NA", "NA", "around");
        tau_stop_("padded", 6);
        Tau_stop("tau");
        VT_end(i % 2 ? handle : 0);
        (i == 1 ? VT_traceon : Tau_enable_instrumentation)();
    }
    VT_finalize();
}

static void flushed(char **arguments)
{
    (void)arguments;
    unsigned long bytes = 0;
    PAT_region_push("open");
    annotate(NULL);
    wanted(0.1);
    REQUIRE(PAT_flush_buffer(&bytes) == PAT_API_OK);
    printf("%lu\n", bytes);
    pause();
}

static void many(char **arguments)
{
    long count = strtol(arguments[2], NULL, 10);
    for (long i = 0; i < count; i++) {
        PAT_region_begin(1, "brief");
        PAT_region_end(1);
    }
    wanted(arguments[3] ? strtod(arguments[3], NULL) : 0);
}

static void unbounded(char **arguments)
{
    (void)arguments;
    char name[32];
    for (int i = 0; i < 100000; i++)
        PAT_region_push("deep");
    for (int i = 0; i < 100000; i++)
        REQUIRE(PAT_region_pop("deep"));
    for (int i = 0; i < 70000; i++) {
        snprintf(name, sizeof name, "step %d", i);
        REQUIRE(PAT_region_push(name) && PAT_region_pop(name));
    }
}

static void named(char **arguments)
{
    for (char **name = arguments + 2; *name; name++)
        IN_REGION(*name)
    wanted(0.02);
}

RUN_CASES(CASE(loops), CASE(nested), CASE(faults), CASE(switched), CASE(steps), CASE(by_the_clock),
          CASE(mismatched), CASE(interleaved), CASE(threads), CASE(forked), CASE(writes),
          CASE(other_apis), CASE(flushed), CASE(many), CASE(unbounded), CASE(named))
