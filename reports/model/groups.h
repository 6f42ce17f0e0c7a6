/* Which group a function is in. The rules are data: group_rules.c, after the user's own. */
#pragma once

#include "base/error.h"
#include "base/words.h"

/* The groups that the code itself refers to; others are numbered as the rules name them. */
enum {
    GROUP_USER,
    GROUP_ETC,
    GROUP_MPI,
    GROUP_OMP,
    GROUP_PYTHON,
    GROUP_PTHREAD,
    GROUP_MPI_SYNC,
    GROUP_HEAP,
    GROUP_IO,
    GROUP_STRING,
    GROUP_BLAS,
    GROUP_LAPACK,
    GROUP_NUMPY
};

struct groups {
    word_list names;
    ARRAY(struct group_rule) rules;
    size_t user_rule_count; /* they come first */
    char *user_path;
    bool user_rules_are_default; /* PRUN_GROUP_RULES names their file */
    uint64_t fingerprint;        /* of the rules */
};

struct group_rule {
    unsigned group;
    int line;
    bool is_users;
    word_list libraries;
    word_list functions;
};

/* What a rule is tried on. */
struct rule_subject {
    const char *library;  /* its path, or only its name */
    const char *function; /* with NULL, only rules for whole libraries match */
    const char *aliases;  /* the function's other names, one on each line; may be NULL */
};

extern const char builtin_group_rules[];

/* `user_path` may be NULL. */
struct error *groups_load(struct groups *groups, const char *user_path);
void groups_free(struct groups *groups);

bool group_rule_matches(const struct group_rule *rule, const struct rule_subject *subject);
/* The first rule that matches, or NULL: the group is then USER. */
const struct group_rule *groups_find_rule(const struct groups *groups,
                                          const struct rule_subject *subject);
/* That rule's group, for a function without aliases. */
unsigned groups_classify(const struct groups *groups, const char *library, const char *function);
/* A whole library's group as it would be without the user's rules. */
unsigned groups_classify_builtin(const struct groups *groups, const char *library);
