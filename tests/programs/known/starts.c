/* starts WAY PROGRAM...: starts the program in one of the ways that no hook sees, or that drop the
 * sampler. */
#include <dlfcn.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../burn.h"

DEFINE_BURNER(forked_work)

static void run_plugin(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    ((void (*)(double))dlsym(library, "enter"))(0.3);
    dlclose(library);
}

/* The pipe tells when the orphan has ended. */
static void orphan(char **command)
{
    int ends[2];
    char byte;
    REQUIRE(pipe(ends) == 0);
    if (fork() == 0) {
        if (fork() == 0 && setsid() > 0)
            execv(command[0], command);
        _exit(0);
    }
    close(ends[1]);
    REQUIRE(read(ends[0], &byte, 1) == 0);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    const char *way = argv[1];
    char *nothing[] = {NULL};
    if (strcmp(way, "bare_exec") == 0)
        return (int)syscall(SYS_execve, argv[2], argv + 2, nothing);
    if (strcmp(way, "clean_system") == 0)
        return clearenv() || system(argv[2]); /* NOLINT(cert-env33-c) */
    if (strcmp(way, "orphan") == 0)
        orphan(argv + 2);
    if (strcmp(way, "bare_clone") == 0 && syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0)
        forked_work(0.4);
    if (strcmp(way, "fork") == 0 && fork() == 0)
        forked_work(0.4);
    for (int i = 2; strcmp(way, "plugins") == 0 && i < argc; i++)
        run_plugin(argv[i]);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
