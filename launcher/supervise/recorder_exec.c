#include "launcher/supervise/recorder_exec.h"

#include <argz.h>
#include <envz.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/embed.h"
#include "base/proc.h"
#include "base/support.h"
#include "launcher/cli/installation.h"
#include "launcher/cli/messages.h"
#include "launcher/job/protocol.h"

/* The Makefile defines it, but not for the linters. */
#ifndef RECORDER_COPY
#define RECORDER_COPY "/dev/null"
#endif

EMBED_BYTES(recorder_copy, RECORDER_COPY);

void recorder_detach(int socket)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    close_inherited_descriptors(STDERR_FILENO + 1);
    int high_socket = fcntl(socket, F_DUPFD_CLOEXEC, RECORDER_STDERR + 1);
    dup2(STDERR_FILENO, RECORDER_STDERR);
    dup2(high_socket, RECORDER_SOCKET);
    dup2(high_socket, STDERR_FILENO);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
}

static char *optional(const char *text)
{
    return (char *)(text ? text : "");
}

static char **arguments_for(const struct job *job, const char *program, char **argv)
{
    size_t count = 0;
    while (argv[count])
        count++;
    char **arguments = xcalloc(ARGUMENT_COMMAND_LINE + count + 1, sizeof *arguments);
    arguments[0] = RECORDER_PROGRAM;
    arguments[ARGUMENT_PROGRAM] = optional(program);
    arguments[ARGUMENT_LAUNCHER] = optional(job->launcher);
    arguments[ARGUMENT_RANK] = formatted("%u", job->rank);
    arguments[ARGUMENT_SIZE] = formatted("%u", job->size);
    arguments[ARGUMENT_TAKES_FREE_RANK] = job->takes_free_rank ? "yes" : "";
    arguments[ARGUMENT_JOB_ID] = job->id;
    arguments[ARGUMENT_JOB_IDENTITY] = job->identity;
    arguments[ARGUMENT_JOB_WARNING] = optional(job->warning);
    memcpy(arguments + ARGUMENT_COMMAND_LINE, argv, count * sizeof *argv);
    return arguments;
}

/* The one that prun was started with. A library that is preloaded into prun alone has since taken
 * itself out of `environ`, and the recorder is the part of prun that it is meant for. */
static char **environment_for(const char *folder)
{
    char *text = NULL;
    size_t size = 0;
    argz_create(environ, &text, &size);
    AUTO_FCLOSE FILE *original = fopen("/proc/self/environ", "re");
    AUTO_FREE char *entry = NULL;
    for (size_t room; original && getdelim(&entry, &room, '\0', original) > 0;)
        if (starts_with(entry, "LD_PRELOAD=") && !envz_get(text, size, "LD_PRELOAD"))
            argz_add(&text, &size, entry);
    envz_add(&text, &size, LIBRARY_VARIABLE, folder);
    char **environment = xcalloc(argz_count(text, size) + 1, sizeof *environment);
    argz_extract(text, size, environment);
    return environment;
}

void recorder_exec(const struct job *job, const char *program, char **argv)
{
    char *folder = library_folder(), *path = concat(folder, "/" RECORDER_PROGRAM, NULL);
    char **arguments = arguments_for(job, program, argv), **environment = environment_for(folder);
    execve(path, arguments, environment);
    int cause = errno;
    /* prun carries a copy, for launchers that take it to nodes that lack its installation. */
    int copy = memfd_create(RECORDER_PROGRAM, MFD_CLOEXEC);
    ssize_t size = recorder_copy_end - recorder_copy;
    if (copy >= 0 && write(copy, recorder_copy, size) == size)
        fexecve(copy, arguments, environment);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", path, strerror(cause));
    _exit(EXIT_CANNOT_RUN);
}
