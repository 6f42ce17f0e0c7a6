/* Drives getopt_long, the environment and --help from a program's one table of options. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct command_option {
    char letter;          /* or 0 */
    const char *name;     /* without the dashes */
    const char *argument; /* its name in the help, or NULL for a switch */
    const char *variable; /* read unless the option is on the command line; or NULL */
    struct error *(*apply)(void *settings, const char *value);
    const char *help;
};

struct command_line {
    const char *program;
    const char *usage;
    const struct command_option *options;
    size_t option_count;
    bool ends_at_first_word; /* what follows belongs to another program */
    /* Optional: names the option of which `value` is a choice, for those who type --json. */
    const char *(*option_taking)(const char *value);
};

/* Answers --help and --version itself, and exits. Returns NULL and the index of the first word
 * that is no option, or an error. */
struct error *command_line_parse(const struct command_line *line, int argc, char **argv,
                                 void *settings, int *first_word);
