#include "launcher/cli/program.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/libraries.h"
#include "base/support.h"
#include "base/text.h"
#include "launcher/cli/messages.h"
#include "shm/target.h"

static int why_not_runnable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    return access(path, X_OK) == 0 ? 0 : errno;
}

char *program_search(const char *name)
{
    if (strchr(name, '/') || !*name)
        return (errno = why_not_runnable(name)) ? NULL : xstrdup(name);
    AUTO_FREE char *folders = xstrdup(getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin");
    int cause = ENOENT;
    for (char *rest = folders; rest;) {
        const char *folder = strsep(&rest, ":");
        AUTO_FREE char *path = concat(*folder ? folder : ".", "/", name, NULL);
        int error = why_not_runnable(path);
        if (!error)
            return xstrdup(path);
        if (error == EACCES && access(path, F_OK) == 0)
            cause = EACCES;
    }
    errno = cause;
    return NULL;
}

char *program_find(const char *name)
{
    char *path = program_search(name);
    if (path)
        return path;
    if (errno != ENOENT)
        fail(EXIT_CANNOT_RUN, "cannot run '%s': %s", name, strerror(errno));
    if (strchr(name, '/'))
        fail(EXIT_NOT_FOUND, "cannot run '%s': no such file; check the path", name);
    if (why_not_runnable(name) == 0)
        fail(EXIT_NOT_FOUND, "cannot run '%s': not found in PATH; did you mean ./%s?", name, name);
    fail(EXIT_NOT_FOUND, "cannot run '%s': not found in PATH", name);
}

/* After a dot comes the implementation, as in mpirun.mpich or mpiexec.hydra. Anything else there
 * makes it a user's program, as in flux.x. */
static bool is_parallel_launcher(const char *path)
{
    static const char *const launchers[] = {
        "srun",  "mpirun", "mpiexec", "orterun", "prterun",  "aprun",  "jsrun",     "lrun",
        "ibrun", "flux",   "salloc",  "sbatch",  "torchrun", "oshrun", "mpirun_rsh"};
    const char *name = file_name(path);
    TABLE_EACH (launcher, launchers)
        if (strcmp(name, *launcher) == 0)
            return true;
    return starts_with(name, "mpirun.") || starts_with(name, "mpiexec.");
}

void program_warn_if_launcher(const char *path)
{
    /* Flux is known by its library, since users give their own programs that name. */
    bool is_flux = library_is(path, FLUX_COMMAND_LIBRARY);
    const char *name = is_flux ? "flux" : file_name(path);
    if (is_flux || (is_parallel_launcher(path) && strcmp(name, "flux") != 0))
        warn("%s ran under prun, which sees only its processes on this host, as one rank; "
             "put prun inside: %s ... prun PROGRAM",
             name, name);
}

void program_warn_if_client(const char *path)
{
    static const char *const clients[] = {"docker", "podman",      "nerdctl", "ssh",
                                          "pdsh",   "systemd-run", "rsh",     "machinectl"};
    TABLE_EACH (client, clients)
        if (strcmp(file_name(path), *client) == 0)
            warn("what %s starts is not sampled: a service runs it, outside the job's processes; "
                 "put prun inside: %s ... prun PROGRAM",
                 *client, *client);
}

static char *append_words(char *line, char **first, char **end)
{
    for (char **word = first; word != end && *word; word++) {
        AUTO_FREE char *quoted = text_shell_word(*word);
        line = reconcat(line, line, *line ? " " : "", quoted, NULL);
    }
    return line;
}

/* The launcher's options are unknown to us, so the program is the first word that can be run. */
static char **launched_program(char **command)
{
    for (char **word = command + 1; *word; word++) {
        AUTO_FREE char *path = **word == '-' ? NULL : program_search(*word);
        bool is_job_name = strcmp(word[-1], "-J") == 0 || strcmp(word[-1], "-p") == 0;
        if (path && !is_job_name)
            return word;
    }
    return NULL;
}

/* A program of the user's may have a launcher's very name. Flux needs a subcommand, and a path
 * behind "--" is taken as it is meant. */
static bool is_users_own(char **argv, char **command)
{
    static const char *const flux_commands[] = {"run",   "submit", "bulksubmit", "batch",
                                                "alloc", "start",  "exec",       "mini"};
    if (command > argv + 1 && strcmp(command[-1], "--") == 0 && strchr(command[0], '/'))
        return true;
    if (strcmp(file_name(command[0]), "flux") != 0)
        return false;
    for (char **word = command + 1; *word; word++)
        TABLE_EACH (subcommand, flux_commands)
            if (strcmp(*word, *subcommand) == 0)
                return false;
    return true;
}

void program_refuse_wrong_order(char **argv, char **command)
{
    if (!is_parallel_launcher(command[0]) || is_users_own(argv, command))
        return;
    const char *name = file_name(command[0]);
    if (strcmp(name, "sbatch") == 0 || strcmp(name, "salloc") == 0)
        refuse("%s only asks for a job; inside the job, run: srun prun PROGRAM", name);
    if (strcmp(name, "torchrun") == 0)
        refuse("prun goes inside torchrun; run: torchrun [OPTIONS] --no-python prun python SCRIPT");
    char **program = launched_program(command);
    char *meant = append_words(xstrdup(""), command, program ? program : command + 1);
    meant = append_words(reconcat(meant, meant, program ? "" : " [OPTIONS]", NULL), argv, command);
    meant = program ? append_words(meant, program, NULL) : reconcat(meant, meant, " PROGRAM", NULL);
    refuse("prun goes inside %s, not around it; run: %s", name, meant);
}

static bool gains_privileges(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
            ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
            (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

enum program_kind program_inspect(const char *path)
{
    struct target target = target_inspect(AT_FDCWD, path);
    if (target.kind == TARGET_FOREIGN)
        return PROGRAM_FOREIGN;
    if (!target.is_script && gains_privileges(path))
        return PROGRAM_PRIVILEGED;
    return target.kind == TARGET_STATIC ? PROGRAM_STATIC : PROGRAM_INJECTABLE;
}
