#include "reports/model/file_groups.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/words.h"

enum { MOST_GROUPS = 20000, MOST_KNOWN_FILES = 500000 };

static size_t digits_at(const char *text)
{
    return strspn(text, "0123456789");
}

/* The length of the number or the * at the start, or 0. A number may be a time, such as 1.5e-05. */
static size_t number_length(const char *text)
{
    size_t length = digits_at(text);
    if (!length)
        return *text == '*';
    if (text[length] == '.' && isdigit((unsigned char)text[length + 1]))
        length += 1 + digits_at(text + length + 1);
    if (text[length] == 'e' && (text[length + 1] == '-' || text[length + 1] == '+') &&
        isdigit((unsigned char)text[length + 2]))
        length += 2 + digits_at(text + length + 2);
    return length;
}

char *path_without_numbers(const char *path)
{
    char *pattern = xmalloc(strlen(path) + 1), *out = pattern;
    while (*path) {
        size_t length = number_length(path);
        *out++ = (char)(length ? '*' : *path);
        path += MAX(length, 1);
    }
    *out = '\0';
    return pattern;
}

/* Puts * for each number of the pattern that the path has otherwise. */
static void widen(char *pattern, const char *path)
{
    char *out = pattern;
    for (const char *in = pattern; *in;) {
        size_t length = MAX(number_length(in), 1), other = MAX(number_length(path), *path != 0);
        if (length == other && memcmp(in, path, length) == 0)
            out = (char *)memmove(out, in, length) + length;
        else
            *out++ = '*';
        in += length;
        path += other;
    }
    *out = '\0';
}

uint32_t file_groups_add(struct file_groups *files, const char *path)
{
    AUTO_FREE char *shape = path_without_numbers(path);
    uint64_t key = hash_text(1, shape);
    if (files->groups.count >= MOST_GROUPS && !map_get(&files->group_numbers, 0, key)) {
        path = OTHER_FILES_NAME;
        key = hash_text(1, path);
    }
    uint32_t *number = map_at(&files->group_numbers, 0, key);
    widen(ARRAY_NUMBERED(files->groups, number, .pattern = xstrdup(path))->pattern, path);
    return *number - 1;
}

void file_groups_count(struct file_groups *files, struct known_file file)
{
    if (map_get(&files->known_numbers, 0, file.path_hash))
        return;
    struct file_group *group = &files->groups.items[file.group];
    /* Every group remembers its first file, so that none reads as having no files. */
    if (files->known.count >= MOST_KNOWN_FILES && group->files > 0) {
        group->has_more_files = true;
        return;
    }
    group->files++;
    *ARRAY_ADD(files->known) = file;
    *map_at(&files->known_numbers, 0, file.path_hash) = files->known.count;
}

void file_groups_free(struct file_groups *files)
{
    ARRAY_EACH (group, files->groups)
        free(group->pattern);
    free(files->groups.items);
    free(files->known.items);
    map_free(&files->group_numbers);
    map_free(&files->known_numbers);
    map_free(&files->kinds);
}

enum io_kind io_kind_of(const char *function)
{
    /* The first that matches holds. */
    static const struct {
        const char *pattern;
        enum io_kind kind;
    } rules[] = {
        {"*dir*", IO_METADATA},        {"*link*", IO_METADATA},    {"*xattr", IO_METADATA},
        {"*getpos*", IO_METADATA},     {"getdents*", IO_METADATA}, {"getcwd", IO_METADATA},
        {"*_get_*", IO_METADATA},      {"*read*", IO_READ},        {"*get*", IO_READ},
        {"*scanf", IO_READ},           {"*overflow", IO_WRITE},    {"*flow", IO_READ},
        {"*recv*", IO_READ},           {"*write*", IO_WRITE},      {"*put*", IO_WRITE},
        {"*printf", IO_WRITE},         {"*send*", IO_WRITE},       {"*splice", IO_WRITE},
        {"copy_file_range", IO_WRITE}, {"*flush*", IO_WRITE},      {"*sync*", IO_WRITE},
        {"perror", IO_WRITE},
    };
    TABLE_EACH (rule, rules)
        if (fnmatch(rule->pattern, function, 0) == 0)
            return rule->kind;
    return IO_METADATA;
}

enum io_kind file_groups_kind_of(struct file_groups *files, const char *function)
{
    uint32_t *known = map_at(&files->kinds, 0, hash_text(1, function));
    if (!*known)
        *known = 1 + io_kind_of(function);
    return *known - 1;
}
