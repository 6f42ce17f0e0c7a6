#include "reports/model/groups.h"

#include <ctype.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "symbolize/demangle.h"

#define BLANKS " \t\r\v\f"

enum { MOST_RULE_BYTES = 1 << 20 };

static unsigned group_named(struct groups *groups, char *name)
{
    for (char *at = name; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    ARRAY_EACH (known, groups->names)
        if (strcmp(*known, name) == 0)
            return known - groups->names.items;
    *ARRAY_ADD(groups->names) = xstrdup(name);
    return groups->names.count - 1;
}

/* The next word, or NULL at the line's end, at a comment, or at a quote that is never closed.
 * Within quotes or parentheses, blanks and commas are part of the word. */
static char *next_word(const char **rest)
{
    const char *word = *rest += strspn(*rest, BLANKS ","), *end = word;
    if (*word == '"' || *word == '\'') {
        end = strchr(word + 1, *word);
        *rest = end ? end + 1 : word;
        return end ? xstrndup(word + 1, end - word - 1) : NULL;
    }
    if (!*word || *word == '#')
        return NULL;
    for (int depth = 0; *end && (depth > 0 || !strchr(BLANKS ",", *end)); end++)
        depth += (*end == '(' && strchr(end, ')')) - (*end == ')');
    *rest = end;
    return xstrndup(word, end - word);
}

static char *library_pattern(char *word)
{
    const char *home = getenv("HOME");
    return home && starts_with(word, "~/") ? reconcat(word, home, word + 1, NULL) : word;
}

/* Returns what is wrong with the line, or NULL. */
static const char *add_rule(struct groups *groups, const char *rest, int line)
{
    AUTO_FREE char *name = next_word(&rest);
    struct group_rule *rule = name ? ARRAY_ADD(groups->rules) : NULL;
    if (rule)
        *rule = (struct group_rule){.group = group_named(groups, name), .line = line};
    char *word;
    /* A comma ties the next word to the libraries, whichever side the spaces are on. */
    for (bool more = true; rule && more && (word = next_word(&rest));) {
        *ARRAY_ADD(rule->libraries) = library_pattern(word);
        more = rest[strspn(rest, BLANKS)] == ',';
    }
    while (rule && (word = next_word(&rest)))
        *ARRAY_ADD(rule->functions) = word;
    if (*rest && *rest != '#')
        return "a quote is not closed";
    return rule && !rule->libraries.count
               ? "a rule is GROUP LIBRARY [FUNCTION...], with * for any library"
               : NULL;
}

static struct error *add_rules(struct groups *groups, const char *text, const char *source)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    AUTO_FREE char *copy = xstrdup(text + (starts_with(text, byte_order_mark) ? 3 : 0));
    int number = 1;
    for (char *rest = copy; rest; number++) {
        size_t length = strcspn(rest, "\r\n");
        char *line = rest;
        rest = line[length] ? line + length + 1 + starts_with(line + length, "\r\n") : NULL;
        line[length] = '\0';
        const char *fault = add_rule(groups, line, number);
        if (fault)
            return error_new("%s, line %d: %s", source, number, fault);
    }
    return NULL;
}

static struct error *add_user_rules(struct groups *groups, const char *path)
{
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    AUTO_FREE char *text = xcalloc(MOST_RULE_BYTES + 2, 1);
    size_t size = file ? fread(text, 1, MOST_RULE_BYTES + 1, file) : 0;
    if (!file || ferror(file))
        return error_from_errno("cannot read the group rules in %s: %m", path);
    if (size > MOST_RULE_BYTES || strlen(text) < size)
        return error_new("%s is no list of group rules: it must be UTF-8 text of at most 1 MB",
                         path);
    const char *default_path = getenv("PRUN_GROUP_RULES");
    groups->user_path = xstrdup(path);
    groups->user_rules_are_default = default_path && strcmp(default_path, path) == 0;
    groups->fingerprint = hash_text(1, text);
    return add_rules(groups, text, path);
}

struct error *groups_load(struct groups *groups, const char *user_path)
{
    static const char *const fixed[] = {
        [GROUP_USER] = "USER",         [GROUP_ETC] = "ETC",       [GROUP_MPI] = "MPI",
        [GROUP_OMP] = "OMP",           [GROUP_PYTHON] = "PYTHON", [GROUP_PTHREAD] = "PTHREAD",
        [GROUP_MPI_SYNC] = "MPI_SYNC", [GROUP_HEAP] = "HEAP",     [GROUP_IO] = "IO",
        [GROUP_STRING] = "STRING",     [GROUP_BLAS] = "BLAS",     [GROUP_LAPACK] = "LAPACK",
        [GROUP_NUMPY] = "NUMPY"};
    TABLE_EACH (name, fixed)
        *ARRAY_ADD(groups->names) = xstrdup(*name);
    struct error *error = user_path ? add_user_rules(groups, user_path) : NULL;
    groups->user_rule_count = groups->rules.count;
    ARRAY_EACH (rule, groups->rules)
        rule->is_users = true;
    groups->fingerprint = hash_text(groups->fingerprint, builtin_group_rules);
    return error ? error : add_rules(groups, builtin_group_rules, "the built-in rules");
}

void groups_free(struct groups *groups)
{
    ARRAY_EACH (rule, groups->rules) {
        word_list_free(&rule->libraries);
        word_list_free(&rule->functions);
    }
    free(groups->rules.items);
    free(groups->user_path);
    word_list_free(&groups->names);
}

/* A name such as operator[] is no pattern for itself. */
static bool text_matches(const char *pattern, const char *text, int flags)
{
    return fnmatch(pattern, text, flags) == 0 || strcmp(pattern, text) == 0;
}

/* A pattern with a slash is for the path, or its end. It may also name the file through a link. */
static bool library_matches(const char *pattern, const char *path)
{
    if (!strchr(pattern, '/'))
        return text_matches(pattern, file_name(path), FNM_CASEFOLD);
    for (const char *tail = path; *tail; tail = strchrnul(tail + 1, '/'))
        if (text_matches(pattern, tail + (*pattern != '/' && *tail == '/'), FNM_CASEFOLD))
            return true;
    struct stat named, loaded;
    return !strchr(pattern, '*') && stat(pattern, &named) == 0 && stat(path, &loaded) == 0 &&
           named.st_dev == loaded.st_dev && named.st_ino == loaded.st_ino;
}

/* Users also copy names from the tables, where they are shortened. */
static bool function_matches(const struct group_rule *rule, const char *name)
{
    AUTO_FREE char *brief = rule->is_users ? shorten_name(name) : NULL;
    ARRAY_EACH (pattern, rule->functions)
        if (text_matches(*pattern, name, 0) || (brief && text_matches(*pattern, brief, 0)))
            return true;
    return false;
}

bool group_rule_matches(const struct group_rule *rule, const struct rule_subject *subject)
{
    bool is_in_library = false;
    ARRAY_EACH (pattern, rule->libraries)
        is_in_library = is_in_library || library_matches(*pattern, subject->library);
    if (!is_in_library || !rule->functions.count)
        return is_in_library;
    AUTO_FREE char *aliases = subject->aliases ? xstrdup(subject->aliases) : NULL;
    char *rest = aliases;
    for (const char *name = subject->function; name; name = strsep(&rest, "\n"))
        if (function_matches(rule, name))
            return true;
    return false;
}

const struct group_rule *groups_find_rule(const struct groups *groups,
                                          const struct rule_subject *subject)
{
    ARRAY_EACH (rule, groups->rules)
        if (group_rule_matches(rule, subject))
            return rule;
    return NULL;
}

unsigned groups_classify(const struct groups *groups, const char *library, const char *function)
{
    const struct group_rule *rule =
        groups_find_rule(groups, &(struct rule_subject){.library = library, .function = function});
    return rule ? rule->group : GROUP_USER;
}

unsigned groups_classify_builtin(const struct groups *groups, const char *library)
{
    ARRAY_EACH (rule, groups->rules)
        if (!rule->is_users && group_rule_matches(rule, &(struct rule_subject){.library = library}))
            return rule->group;
    return GROUP_USER;
}
