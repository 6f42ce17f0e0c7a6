#include "reports/model/groups.h"

#include <ctype.h>
#include <fnmatch.h>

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

static bool add_rule(struct groups *groups, char *line)
{
    char *rest, *name = strtok_r(line, BLANKS, &rest);
    if (!name || *name == '#')
        return true;
    struct group_rule *rule = ARRAY_ADD(groups->rules);
    rule->group = group_named(groups, name);
    /* A comma ties the next word to the libraries, whichever side the spaces are on. */
    for (bool more = true; more && *(rest += strspn(rest, BLANKS ","));) {
        size_t length = strcspn(rest, BLANKS ",");
        *ARRAY_ADD(rule->libraries) = xstrndup(rest, length);
        rest += length;
        more = rest[strspn(rest, BLANKS)] == ',';
    }
    for (char *word; (word = strtok_r(NULL, BLANKS ",", &rest)) && *word != '#';)
        *ARRAY_ADD(rule->functions) = xstrdup(word);
    return rule->libraries.count && *rule->libraries.items[0] != '#';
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
        if (!add_rule(groups, line))
            return error_new("%s, line %d: a rule is GROUP LIBRARY [FUNCTION...], with * for any "
                             "library",
                             source, number);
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
    groups->fingerprint = hash_text(1, text);
    return add_rules(groups, text, path);
}

struct error *groups_load(struct groups *groups, const char *user_path)
{
    static const char *const fixed[] = {[GROUP_USER] = "USER",       [GROUP_ETC] = "ETC",
                                        [GROUP_MPI] = "MPI",         [GROUP_OMP] = "OMP",
                                        [GROUP_PYTHON] = "PYTHON",   [GROUP_CUDA] = "CUDA",
                                        [GROUP_PTHREAD] = "PTHREAD", [GROUP_MPI_SYNC] = "MPI_SYNC",
                                        [GROUP_HEAP] = "HEAP",       [GROUP_IO] = "IO"};
    TABLE_EACH (name, fixed)
        *ARRAY_ADD(groups->names) = xstrdup(*name);
    struct error *error = user_path ? add_user_rules(groups, user_path) : NULL;
    groups->user_rule_count = groups->rules.count;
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
    word_list_free(&groups->names);
}

static bool any_matches(const word_list *patterns, const char *name, int flags)
{
    ARRAY_EACH (pattern, *patterns)
        if (fnmatch(*pattern, name, flags) == 0)
            return true;
    return false;
}

static unsigned classify_from(const struct groups *groups, size_t first_rule, const char *library,
                              const char *function)
{
    ARRAY_EACH (rule, groups->rules)
        if (rule >= groups->rules.items + first_rule &&
            any_matches(&rule->libraries, library, FNM_CASEFOLD) &&
            (!rule->functions.count || (function && any_matches(&rule->functions, function, 0))))
            return rule->group;
    return GROUP_USER;
}

unsigned groups_classify(const struct groups *groups, const char *library, const char *function)
{
    return classify_from(groups, 0, library, function);
}

unsigned groups_classify_builtin(const struct groups *groups, const char *library)
{
    return classify_from(groups, groups->user_rule_count, library, NULL);
}
