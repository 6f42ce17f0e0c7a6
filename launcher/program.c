#include "launcher/program.h"

#include <sys/stat.h>
#include <sys/xattr.h>

#include "format/support.h"
#include "format/text.h"
#include "launcher/messages.h"
#include "symbolize/elf_file.h"

static int why_not_runnable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    return access(path, X_OK) == 0 ? 0 : errno;
}

/* NULL, with errno set, if there is none. */
static char *search(const char *name)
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
    char *path = search(name);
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

bool program_is_parallel_launcher(const char *path)
{
    static const char *const launchers[] = {
        "srun",  "mpirun", "mpiexec", "orterun", "prterun",  "aprun",  "jsrun",     "lrun",
        "ibrun", "flux",   "salloc",  "sbatch",  "torchrun", "oshrun", "mpirun_rsh"};
    const char *name = file_name(path);
    TABLE_EACH (launcher, launchers)
        if (starts_with(name, *launcher) && strchr(".", name[strlen(*launcher)]))
            return true;
    return false;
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
        AUTO_FREE char *path = **word == '-' ? NULL : search(*word);
        bool is_job_name = strcmp(word[-1], "-J") == 0 || strcmp(word[-1], "-p") == 0;
        if (path && !is_job_name)
            return word;
    }
    return NULL;
}

void program_refuse_wrong_order(char **argv, char **command)
{
    if (!program_is_parallel_launcher(command[0]))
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
    extern const Elf64_Ehdr __ehdr_start;
    Elf *elf = elf_file_open(path);
    GElf_Ehdr header;
    enum program_kind kind = PROGRAM_INJECTABLE;
    if (gelf_getehdr(elf, &header)) {
        const char *loader = elf_file_interpreter(elf);
        AUTO_FREE char *real_path = loader ? NULL : realpath(path, NULL);
        /* The loader itself has none, and can be run with the program as its argument. */
        const char *loader_name = file_name(loader ? loader : real_path ? real_path : path);
        if (gelf_getclass(elf) != ELFCLASS64 || header.e_machine != __ehdr_start.e_machine)
            kind = PROGRAM_FOREIGN;
        else if (gains_privileges(path))
            kind = PROGRAM_PRIVILEGED;
        else if (!starts_with(loader_name, "ld-") || starts_with(loader_name, "ld-musl"))
            kind = PROGRAM_STATIC;
    }
    elf_end(elf);
    return kind;
}
