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
    GROUP_CUDA,
    GROUP_PTHREAD,
    GROUP_MPI_SYNC,
    GROUP_HEAP,
    GROUP_IO
};

struct groups {
    word_list names;
    ARRAY(struct group_rule) rules;
    size_t user_rule_count; /* they come first */
    uint64_t fingerprint;   /* of the rules */
};

struct group_rule {
    unsigned group;
    word_list libraries;
    word_list functions;
};

extern const char builtin_group_rules[];

/* `user_path` may be NULL. */
struct error *groups_load(struct groups *groups, const char *user_path);
void groups_free(struct groups *groups);

/* With a NULL `function`, only rules for whole libraries count. */
unsigned groups_classify(const struct groups *groups, const char *library, const char *function);
/* A whole library's group as it would be without the user's rules. */
unsigned groups_classify_builtin(const struct groups *groups, const char *library);
