#include "reports/model/labels.h"

#include <ctype.h>

#include "symbolize/demangle.h"

enum { LONGEST_WHOLE_NAME = 100, LONGEST_EXCERPT = 40 };

struct candidate {
    const struct function *function;
    char **label;
};

typedef ARRAY(struct candidate) candidate_list;

/* Functions that have one label so far, in the order of their names. */
struct clash {
    const struct candidate *items;
    size_t count;
};

static int compare_texts(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

/* It does not depend on the order in which the functions were met. */
static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *first = left, *second = right;
    const struct function *a = first->function, *b = second->function;
    int order = strcmp(*first->label, *second->label);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : compare_texts(a->file, b->file);
    order = order ? order : COMPARE(a->line, b->line);
    order = order ? order : compare_texts(a->module_path, b->module_path);
    return order ? order : COMPARE(a->key, b->key);
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Where a name first differs from the nearest of those before it (-1) or after it (1), or 0. */
static size_t first_difference(struct clash clash, size_t index, int direction)
{
    const char *name = clash.items[index].function->name;
    for (size_t i = index + direction; i < clash.count; i += direction) {
        const char *other = clash.items[i].function->name;
        size_t at = 0;
        while (name[at] && name[at] == other[at])
            at++;
        if (name[at] != other[at])
            return at;
    }
    return 0;
}

/* Of a name that is too long, only the word that tells it from the most similar one. */
static char *with_arguments(struct clash clash, size_t index)
{
    const char *name = clash.items[index].function->name, *label = *clash.items[index].label;
    if (strlen(name) <= LONGEST_WHOLE_NAME || strcmp(name, label) == 0)
        return xstrdup(name);
    size_t start = MAX(first_difference(clash, index, -1), first_difference(clash, index, 1));
    if (!start)
        return xstrdup(label);
    while (start && is_in_word(name[start - 1]))
        start--;
    while (name[start] && !is_in_word(name[start]))
        start++;
    int length = 0;
    while (length < LONGEST_EXCERPT && is_in_word(name[start + length]))
        length++;
    return length ? formatted("%s [%.*s]", label, length, name + start) : xstrdup(label);
}

static char *with_remark(const char *label, const char *remark, unsigned line)
{
    return !remark ? xstrdup(label)
           : line  ? formatted("%s (%s:%u)", label, remark, line)
                   : formatted("%s (%s)", label, remark);
}

static const char *path_in(const struct function *function, bool of_module)
{
    return !of_module              ? function->file
           : function->module_path ? function->module_path
                                   : function->module;
}

/* The file's name, with as many folders as tell it from the others of that name. */
static const char *distinct_tail(struct clash clash, size_t index, bool of_module)
{
    const char *path = path_in(clash.items[index].function, of_module);
    const char *tail = path ? file_name(path) : NULL;
    for (size_t i = 0; path && i < clash.count; i++) {
        const char *other = path_in(clash.items[i].function, of_module);
        if (!other || strcmp(other, path) == 0 || strcmp(file_name(other), file_name(path)) != 0)
            continue;
        const char *at = path + strlen(path), *other_at = other + strlen(other);
        while (at > path && other_at > other && at[-1] == other_at[-1])
            at--, other_at--;
        for (at -= at > path; at > path && at[-1] != '/';)
            at--;
        tail = MIN(tail, at);
    }
    return tail;
}

static char *with_file(struct clash clash, size_t index)
{
    return with_remark(*clash.items[index].label, distinct_tail(clash, index, false),
                       clash.items[index].function->line);
}

static char *with_module(struct clash clash, size_t index)
{
    return with_remark(*clash.items[index].label, distinct_tail(clash, index, true), 0);
}

static char *with_number(struct clash clash, size_t index)
{
    return formatted("%s (%zu)", *clash.items[index].label, index + 1);
}

typedef char *refinement(struct clash clash, size_t index);

/* Labels that would still be all alike stay as short as they are. */
static void refine_clash(struct clash clash, refinement *refine)
{
    AUTO_FREE char **longer = xcalloc(clash.count, sizeof *longer);
    bool helps = false;
    for (size_t i = 0; i < clash.count; i++) {
        longer[i] = refine(clash, i);
        helps |= strcmp(longer[i], longer[0]) != 0;
    }
    for (size_t i = 0; i < clash.count; i++) {
        free(helps ? *clash.items[i].label : longer[i]);
        if (helps)
            *clash.items[i].label = longer[i];
    }
}

/* Returns whether any labels were alike. */
static bool refine_all(candidate_list *candidates, refinement *refine)
{
    bool found = false;
    ARRAY_SORT(*candidates, compare_candidates);
    for (size_t start = 0; start < candidates->count;) {
        struct clash clash = {&candidates->items[start], 1};
        while (start + clash.count < candidates->count &&
               strcmp(*clash.items[clash.count].label, *clash.items[0].label) == 0)
            clash.count++;
        if (clash.count > 1)
            refine_clash(clash, refine);
        found |= clash.count > 1;
        start += clash.count;
    }
    return found;
}

static char *first_label(const struct function *function, enum label_style style)
{
    if (style != LABELS_SHORT || !function->module)
        return xstrdup(function->name);
    /* A <lambda> at the top of a file has nothing else to be found by. */
    if (function_is_python(function) && *function->name == '<' && function->file &&
        strcmp(function->name, "<module>") != 0)
        return with_remark(function->name, file_name(function->file), function->line);
    return function->kind && !function_is_device_work(function) ? xstrdup(function->name)
                                                                : shorten_name(function->name);
}

word_list function_labels(const struct catalog *catalog, const bool *is_shown,
                          enum label_style style)
{
    word_list labels = {0};
    ARRAY_EACH (function, catalog->functions)
        *ARRAY_ADD(labels) = first_label(function, style);
    candidate_list candidates = {0};
    for (size_t i = 0; i < labels.count; i++)
        if (!is_shown || is_shown[i])
            *ARRAY_ADD(candidates) =
                (struct candidate){&catalog->functions.items[i], &labels.items[i]};
    if (refine_all(&candidates, with_arguments) && refine_all(&candidates, with_file) &&
        refine_all(&candidates, with_module))
        while (refine_all(&candidates, with_number))
            continue;
    free(candidates.items);
    return labels;
}
