#include "launcher/job/process_facts.h"

#include <fcntl.h>
#include <limits.h>

#include "base/proc.h"
#include "base/support.h"
#include "shm/container_command.h"
#include "shm/layout.h"

static bool serves_container(const char *path)
{
    static const char *const helpers[] = {"starter",       "starter-suid",   "squashfuse",
                                          "squashfuse_ll", "fuse-overlayfs", "fuse2fs"};
    TABLE_EACH (helper, helpers)
        if (strcmp(file_name(path), *helper) == 0)
            return !starts_with(*helper, "starter") || strstr(path, "/apptainer/") ||
                   strstr(path, "/singularity/");
    return is_container_runtime(path);
}

bool process_facts_read(pid_t pid, struct process_facts *facts)
{
    struct task_status status;
    if (!proc_task_status(pid, &status) || status.state == 'Z')
        return false;
    AUTO_FREE char *link = formatted("/proc/%d/exe", pid);
    char path[PATH_MAX] = "";
    *facts = (struct process_facts){.is_asleep = status.state == 'S'};
    facts->is_closed = readlink(link, path, sizeof path - 1) < 0 && errno == EACCES;
    if (facts->is_closed)
        proc_read(path, sizeof path, "/proc/%d/comm", pid);
    snprintf(facts->name, sizeof facts->name, "%.*s", (int)strcspn(file_name(path), "\n"),
             file_name(path));
    facts->kind = target_inspect(AT_FDCWD, link).kind;
    facts->is_container_runtime = serves_container(path);
    return *path;
}

uint64_t process_program_inode(pid_t pid)
{
    AUTO_FREE char *link = formatted("/proc/%d/exe", pid);
    return file_identity_of(link).inode;
}

static FILE *open_proc_file(pid_t pid, const char *name)
{
    AUTO_FREE char *path = formatted("/proc/%d/%s", pid, name);
    return fopen(path, "re");
}

enum session_match process_session(pid_t pid, const char *ours)
{
    AUTO_FCLOSE FILE *variables = open_proc_file(pid, "environ");
    AUTO_FREE char *entry = NULL;
    for (size_t size; ours && variables && getdelim(&entry, &size, '\0', variables) > 0;)
        if (starts_with(entry, SESSION_VARIABLE "="))
            return strcmp(strchr(entry, '=') + 1, ours) == 0 ? SESSION_OURS : SESSION_OTHER;
    return SESSION_NONE;
}

bool process_has_left_segment(pid_t pid, int segment)
{
    AUTO_FCLOSE FILE *maps = open_proc_file(pid, "maps");
    /* An exec that gains privileges closes the file to us. */
    if (!maps)
        return errno == EACCES;
    AUTO_FREE char *line = NULL;
    /* A segment's id stands where a file has its inode. */
    char mark[32];
    snprintf(mark, sizeof mark, " %d ", segment);
    bool has_memory = false;
    for (size_t size; getline(&line, &size, maps) > 0; has_memory = true)
        if (strstr(line, "/SYSV") && strstr(line, mark))
            return false;
    return has_memory;
}
