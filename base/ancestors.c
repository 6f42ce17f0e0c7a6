#include "base/ancestors.h"

#include <argz.h>

#include "base/support.h"

enum { MOST_GENERATIONS = 16 };

static struct words read_words(pid_t pid, const char *name)
{
    AUTO_FREE char *path = formatted("/proc/%d/%s", pid, name);
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    AUTO_FREE char *word = NULL;
    struct words words = {0};
    for (size_t room = 0; file && getdelim(&word, &room, '\0', file) > 0;)
        if (argz_add(&words.text, &words.size, word) != 0)
            xmalloc_failed(words.size);
    return words;
}

static pid_t parent_of(pid_t pid)
{
    static const char label[] = "\nPPid:";
    AUTO_FREE char *status = read_words(pid, "status").text;
    const char *found = status ? strstr(status, label) : NULL;
    return found ? (pid_t)strtol(found + strlen(label), NULL, 10) : 0;
}

void ancestor_free(struct ancestor *ancestor)
{
    free(ancestor->command.text);
    free(ancestor->variables.text);
}

bool ancestor_next(struct ancestor *ancestor)
{
    pid_t pid = ancestor->generation ? parent_of(ancestor->pid) : getppid();
    if (pid <= 0 || ancestor->generation == MOST_GENERATIONS)
        return false;
    ancestor_free(ancestor);
    *ancestor = (struct ancestor){pid, ancestor->generation + 1, read_words(pid, "cmdline"),
                                  read_words(pid, "environ")};
    return true;
}

const char *ancestor_name(const struct ancestor *ancestor)
{
    return ancestor->command.text ? file_name(ancestor->command.text) : "";
}
