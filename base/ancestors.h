/* The processes above this one, as far as /proc shows them. Needs libc alone. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Strings that each end in a NUL, as <argz.h> and <envz.h> take them. Empty if they are hidden. */
struct words {
    char *text;
    size_t size;
};

struct ancestor {
    pid_t pid;
    int generation; /* 1 for the parent */
    struct words command, variables;
};

/* Moves from all zeros to the parent, and on from there. False at the end of what can be seen. */
bool ancestor_next(struct ancestor *ancestor);
void ancestor_free(struct ancestor *ancestor);

#define AUTO_ANCESTOR __attribute__((cleanup(ancestor_free)))

/* The first word of its command, without the folder. */
const char *ancestor_name(const struct ancestor *ancestor);
