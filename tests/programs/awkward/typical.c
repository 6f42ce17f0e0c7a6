/* Threads, the heap, a signal and a child process: built in many ways, beside many libraries. */
#include <dlfcn.h>

#include "awkward.h"

/* From a library, where the build links or preloads one that has them. */
__attribute__((weak)) int next_number(void);

static volatile sig_atomic_t signalled;

static void note(int number)
{
    signalled = number;
}

static void *allocate_and_work(void *unused)
{
    for (int i = 0; i < 20000; i++) {
        char *volatile block = malloc(16 + i % 4000);
        free(block);
    }
    WORK();
    REQUIRE(!next_number || next_number() == 1);
    return unused;
}

int main(int argc, char **argv)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    run_threads(2, allocate_and_work, NULL);
    allocate_and_work(NULL);
    /* Each argument is a library to load and enter. */
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        REQUIRE(library);
        int (*enter)(void) = (int (*)(void))dlsym(library, "next_number");
        REQUIRE(enter() == 1);
    }
    pid_t child = fork();
    if (child == 0)
        _exit(4);
    printf("signal %d, child %x, library %d\n", signalled, status_of(child), next_number != NULL);
    return 6;
}
