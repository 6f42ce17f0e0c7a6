#include "base/command_line.h"

#include <getopt.h>

#include "base/support.h"
#include "base/text.h"
#include "base/version.h"

enum { KEY_HELP = 'h', KEY_VERSION = 'V', KEY_FIRST_ROW = 256 };

static void print_help(const struct command_line *line)
{
    printf("%s\nOptions:\n", line->usage);
    for (size_t i = 0; i < line->option_count; i++) {
        const struct command_option *option = &line->options[i];
        AUTO_FREE char *letter = option->letter ? formatted("-%c,", option->letter) : xstrdup("");
        AUTO_FREE char *form = formatted("%-3s --%s %s", letter, option->name,
                                         option->argument ? option->argument : "");
        printf("  %-29s %s\n", form, option->help);
        if (option->variable)
            printf("  %-29s [%s]\n", "", option->variable);
    }
    printf("  %-29s print this help\n  %-29s print the version\n", "-h, --help", "-V, --version");
}

static struct error *unknown_option(const struct command_line *line, const char *word)
{
    if (optopt >= KEY_FIRST_ROW)
        return error_new("option --%s takes no value", line->options[optopt - KEY_FIRST_ROW].name);
    AUTO_FREE char *typed = optopt ? formatted("-%c", optopt) : xstrndup(word, strcspn(word, "="));
    struct spelling spelling = {.typed = typed + strspn(typed, "-")};
    const char *taker = line->option_taking ? line->option_taking(spelling.typed) : NULL;
    if (taker)
        return error_new("unknown option '%s'; did you mean --%s %s?", typed, taker,
                         spelling.typed);
    for (size_t i = 0; !optopt && i < line->option_count; i++)
        spelling_offer(&spelling, line->options[i].name);
    AUTO_FREE char *best = spelling.best;
    if (best)
        return error_new("unknown option '%s'; did you mean --%s?", typed, best);
    return error_new("unknown option '%s'; '%s --help' lists the options", typed, line->program);
}

static struct error *apply(const struct command_option *option, const char *origin, void *settings,
                           const char *value)
{
    return error_within(origin, option->apply(settings, value));
}

static bool is_one_of(const char *word, const char *const *words)
{
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words;
}

static struct error *apply_variable(const struct command_option *option, void *settings)
{
    const char *raw = option->variable ? getenv(option->variable) : NULL;
    AUTO_FREE char *copy = xstrdup(raw ? raw : "");
    const char *value = text_trim(copy);
    if (!*value)
        return NULL;
    if (option->argument)
        return apply(option, option->variable, settings, value);
    if (is_one_of(value, (const char *[]){"1", "yes", "on", "true", NULL}))
        return apply(option, option->variable, settings, NULL);
    if (is_one_of(value, (const char *[]){"0", "no", "off", "false", NULL}))
        return NULL;
    return error_new("%s: '%s' is neither 1 nor 0", option->variable, value);
}

static char *describe_to_getopt(const struct command_line *line, struct option *long_options)
{
    char *letters = xstrdup(line->ends_at_first_word ? "+:hV" : ":hV");
    for (size_t i = 0; i < line->option_count; i++) {
        const struct command_option *option = &line->options[i];
        *long_options++ =
            (struct option){option->name, option->argument ? required_argument : no_argument, NULL,
                            KEY_FIRST_ROW + (int)i};
        const char letter[] = {option->letter, option->argument ? ':' : '\0', '\0'};
        letters = reconcat(letters, letters, letter, NULL);
    }
    *long_options++ = (struct option){"help", no_argument, NULL, KEY_HELP};
    *long_options = (struct option){"version", no_argument, NULL, KEY_VERSION};
    return letters;
}

static size_t row_of_key(const struct command_line *line, int key)
{
    size_t row = 0;
    while (key != KEY_FIRST_ROW + (int)row && key != line->options[row].letter)
        row++;
    return row;
}

struct error *command_line_parse(const struct command_line *line, int argc, char **argv,
                                 void *settings, int *first_word)
{
    AUTO_FREE struct option *long_options = xcalloc(line->option_count + 3, sizeof *long_options);
    AUTO_FREE char *letters = describe_to_getopt(line, long_options);
    AUTO_FREE bool *given = xcalloc(line->option_count, sizeof *given);
    struct error *error = NULL;
    optind = 0;
    for (int key; !error && (key = getopt_long(argc, argv, letters, long_options, NULL)) != -1;) {
        if (key == KEY_HELP)
            print_help(line);
        if (key == KEY_VERSION)
            printf("%s " PRUN_VERSION "\n", line->program);
        if (key == KEY_HELP || key == KEY_VERSION)
            exit(0);
        if (key == '?')
            return unknown_option(line, argv[optind - 1]);
        size_t row = row_of_key(line, key == ':' ? optopt : key);
        const struct command_option *option = &line->options[row];
        if (key == ':')
            return error_new("option %s needs a value (%s)", argv[optind - 1], option->argument);
        AUTO_FREE char *origin =
            key < KEY_FIRST_ROW ? formatted("-%c", key) : formatted("--%s", option->name);
        given[row] = true;
        error = apply(option, origin, settings, optarg);
    }
    for (size_t row = 0; !error && row < line->option_count; row++)
        if (!given[row])
            error = apply_variable(&line->options[row], settings);
    *first_word = optind;
    return error;
}
