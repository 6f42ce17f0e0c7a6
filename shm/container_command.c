#include "shm/container_command.h"

#include <limits.h>

#include "base/system_calls.h"
#include "base/table.h"
#include "shm/injection.h"

enum option_effect { NO_EFFECT, TAKES_VALUE, BINDS, HIDES_USUAL_FOLDERS };

/* Any other option makes the answer uncertain. */
static const struct {
    const char *name;
    enum option_effect effect;
} options[] = {
    {"-B", BINDS},
    {"--bind", BINDS},
    {"-c", HIDES_USUAL_FOLDERS},
    {"--contain", HIDES_USUAL_FOLDERS},
    {"--no-home", HIDES_USUAL_FOLDERS},
    {"-f", HIDES_USUAL_FOLDERS},
    {"--fakeroot", HIDES_USUAL_FOLDERS},
    {"--env", TAKES_VALUE},
    {"--env-file", TAKES_VALUE},
    {"--app", TAKES_VALUE},
    {"--overlay", TAKES_VALUE},
    {"-o", TAKES_VALUE},
    {"--pwd", TAKES_VALUE},
    {"--cwd", TAKES_VALUE},
    {"-q", NO_EFFECT},
    {"--quiet", NO_EFFECT},
    {"-s", NO_EFFECT},
    {"--silent", NO_EFFECT},
    {"-u", NO_EFFECT},
    {"--userns", NO_EFFECT},
    {"--nv", NO_EFFECT},
    {"--rocm", NO_EFFECT},
    {"--no-eval", NO_EFFECT},
    {"--unsquash", NO_EFFECT},
    {"--sharens", NO_EFFECT},
    {"--writable-tmpfs", NO_EFFECT},
};

bool is_container_runtime(const char *path)
{
    return strcmp(file_name(path), "apptainer") == 0 || strcmp(file_name(path), "singularity") == 0;
}

static bool lies_under(const char *folder, const char *top, size_t length)
{
    while (length && top[length - 1] == '/')
        length--;
    return length && strncmp(folder, top, length) == 0 && folder[length] == '/';
}

/* The list is SOURCE[:DESTINATION[:OPTIONS]],... */
static bool binds_in_place(const char *folder, const char *list)
{
    for (size_t length; list && *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, ",");
        size_t source = strcspn(list, ",:");
        const char *destination = source < length ? list + source + 1 : list;
        if (strcspn(destination, ",:") == source && strncmp(list, destination, source) == 0 &&
            lies_under(folder, list, source))
            return true;
    }
    return false;
}

/* A variable can stand for each option. */
static const char *setting(char *const *environment, const char *name)
{
    char variable[32];
    stpcpy(stpcpy(variable, "APPTAINER_"), name);
    const char *value = environment_value(environment, variable);
    stpcpy(stpcpy(variable, "SINGULARITY_"), name);
    return value ? value : environment_value(environment, variable);
}

static bool is_in_usual_folder(const char *folder, char *const *environment, bool with_current)
{
    static const char *const hiding[] = {"CONTAIN", "CONTAINALL", "COMPAT",  "HOME",
                                         "NO_HOME", "NO_MOUNT",   "FAKEROOT"};
    TABLE_EACH (name, hiding)
        if (setting(environment, *name))
            return false;
    char current[PATH_MAX] = "";
    if (with_current)
        syscall(SYS_getcwd, current, sizeof current);
    const char *usual[] = {"/tmp", "/var/tmp", current, environment_value(environment, "HOME")};
    TABLE_EACH (top, usual)
        if (*top && lies_under(folder, *top, strlen(*top)))
            return true;
    return false;
}

static bool find_option(const char *word, enum option_effect *effect)
{
    size_t length = strcspn(word, "=");
    TABLE_EACH (option, options)
        if (strncmp(word, option->name, length) == 0 && !option->name[length]) {
            *effect = option->effect;
            return true;
        }
    return false;
}

bool container_will_see(const char *folder, char *const *arguments, char *const *environment)
{
    bool is_bound = binds_in_place(folder, setting(environment, "BIND")) ||
                    binds_in_place(folder, setting(environment, "BINDPATH"));
    bool has_usual_folders = true, keeps_current = true, has_subcommand = false;
    for (char *const *word = arguments && *arguments ? arguments + 1 : NULL; word && *word;
         word++) {
        enum option_effect effect;
        if (**word != '-' && has_subcommand)
            return !starts_with(*word, "instance://") &&
                   (is_bound ||
                    (has_usual_folders && is_in_usual_folder(folder, environment, keeps_current)));
        has_subcommand |= strcmp(*word, "exec") == 0 || strcmp(*word, "run") == 0;
        if (**word != '-' && has_subcommand)
            continue;
        if (!find_option(*word, &effect))
            return false;
        has_usual_folders &= effect != HIDES_USUAL_FOLDERS;
        keeps_current &= !starts_with(*word, "--pwd") && !starts_with(*word, "--cwd");
        if (effect != TAKES_VALUE && effect != BINDS)
            continue;
        const char *equals = strchr(*word, '='), *value = equals ? equals + 1 : *++word;
        if (!value)
            return false;
        is_bound |= effect == BINDS && binds_in_place(folder, value);
    }
    return false;
}
