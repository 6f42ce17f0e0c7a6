/* Every way to start a process. */
#include <spawn.h>

#include "awkward.h"

static void show(char **arguments)
{
    struct sigaction urgent;
    sigaction(SIGURG, NULL, &urgent);
    print_mask(arguments[2] ? arguments[2] : "show");
    printf("SIGURG ignored: %d\n", urgent.sa_handler == SIG_IGN);
    if (!arguments[2])
        WORK();
}

static void show_environment(char **arguments)
{
    for (char **entry = environ; arguments[2] && *entry; entry++)
        puts(*entry);
    WORK();
}

static void *keep_busy(void *stop)
{
    while (!__atomic_load_n((int *)stop, __ATOMIC_RELAXED)) {
        char text[64];
        snprintf(text, sizeof text, "%g", seconds_on(CLOCK_MONOTONIC));
        free(strdup(text));
    }
    return NULL;
}

static void forks_beside_threads(char **arguments)
{
    int stop = 0;
    pthread_t busy;
    pthread_create(&busy, NULL, keep_busy, &stop);
    for (int i = 0; i < 40; i++) {
        pid_t child = fork();
        if (child == 0) {
            work(0.003);
            _exit(i);
        }
        REQUIRE(WEXITSTATUS(status_of(child)) == i);
    }
    __atomic_store_n(&stop, 1, __ATOMIC_RELAXED);
    pthread_join(busy, NULL);
    printf("no other children: %d\n", wait(NULL) < 0 && errno == ECHILD);
}

static void *work_here(void *unused)
{
    WORK();
    return unused;
}

static void *fork_here(void *unused)
{
    pid_t child = fork();
    if (child == 0) {
        run_threads(2, work_here, NULL);
        _exit(5);
    }
    printf("%x\n", status_of(child));
    return unused;
}

static void forks_from_a_thread(char **arguments)
{
    run_threads(1, fork_here, NULL);
}

/* As Python's subprocess does it. */
static void vforks(char **arguments)
{
    signal(SIGURG, SIG_IGN);
    block_all();
    for (volatile int resets = 0; resets < 2; resets++) {
        pid_t child = vfork();
        if (child == 0) {
            sigset_t none;
            sigemptyset(&none);
            if (resets) {
                signal(SIGURG, SIG_DFL);
                sigprocmask(SIG_SETMASK, &none, NULL);
            }
            execl(arguments[0], arguments[0], "show", "child", NULL);
            _exit(127);
        }
        printf("%x\n", status_of(child));
    }
    show(arguments);
}

static void runs_commands(char **arguments)
{
    char command[4200], line[200];
    snprintf(command, sizeof command, "exec '%s' show child", arguments[0]);
    printf("%x\n", system("exit 3"));
    block_all();
    printf("%x\n", system(command));
    FILE *stream = popen(command, "r");
    while (fgets(line, sizeof line, stream))
        fputs(line, stdout);
    printf("%x\n", pclose(stream));
    WORK();
}

static void spawns(char **arguments)
{
    pid_t child;
    block_all();
    REQUIRE(posix_spawn(&child, arguments[0], NULL, NULL, (char *[]){"x", "show", "child", NULL},
                        environ) == 0);
    printf("%x\n", status_of(child));
    REQUIRE(posix_spawnp(&child, arguments[0], NULL, NULL,
                         (char *[]){"x", "show_environment", "all", NULL},
                         (char *[]){"ONLY=this", NULL}) == 0);
    printf("%x\n", status_of(child));
    printf("%d\n", posix_spawn(&child, "/no/such/program", NULL, NULL, arguments, environ));
}

static void execs_with_empty_environment(char **arguments)
{
    execle(arguments[0], "x", "show_environment", "all", NULL, (char *[]){NULL});
}

static void execs_after_clearenv(char **arguments)
{
    clearenv();
    execvp(arguments[0], (char *[]){"x", "show_environment", "all", NULL});
}

static void *exec_here(void *path)
{
    block_all();
    signal(SIGURG, SIG_IGN);
    fexecve(open(path, O_RDONLY | O_CLOEXEC), (char *[]){"x", "show", NULL}, environ);
    return NULL;
}

static void execs_from_a_thread(char **arguments)
{
    pthread_t thread;
    pthread_create(&thread, NULL, exec_here, arguments[0]);
    pthread_join(thread, NULL);
}

static void survives_failed_exec(char **arguments)
{
    signal(SIGURG, SIG_IGN);
    block_all();
    for (int i = 0; i < 1000; i++)
        REQUIRE(execlp("no-such-program", "x", NULL) < 0 && errno == ENOENT);
    show(arguments);
}

static void exec_chain(char **arguments)
{
    char left[16];
    long count = arguments[2] ? strtol(arguments[2], NULL, 10) : 200;
    snprintf(left, sizeof left, "%ld", count - 1);
    SPIN(300000);
    if (count)
        execv(arguments[0], (char *[]){arguments[0], arguments[1], left, NULL});
    print_mask("at the end");
    WORK();
}

static void leaves_a_daemon(char **arguments)
{
    int ends[2];
    char word[8] = "";
    REQUIRE(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        REQUIRE(daemon(0, 0) == 0);
        WORK();
        _exit(write(ends[1], "done", 4) != 4);
    }
    printf("%x\n", status_of(child));
    REQUIRE(read(ends[0], word, 4) == 4);
    puts(word);
}

RUN_CASES(CASE(show), CASE(show_environment), CASE(forks_beside_threads), CASE(forks_from_a_thread),
          CASE(vforks), CASE(runs_commands), CASE(spawns), CASE(execs_with_empty_environment),
          CASE(execs_after_clearenv), CASE(execs_from_a_thread), CASE(survives_failed_exec),
          CASE(exec_chain), CASE(leaves_a_daemon))
