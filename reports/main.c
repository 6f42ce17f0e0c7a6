/* prun-report: says where the time went in an experiment that prun recorded. */
#include "format/command_line.h"
#include "format/text.h"
#include "reports/load.h"
#include "reports/output.h"

enum { EXIT_ERROR = 2 };

struct request {
    struct report_settings settings;
    const char *output_path;
    const char *groups_path;
    bool keeps_leaves;
    bool lists_groups;
};

static char *choose(const struct output *choices, const char *kind, const char *value,
                    const struct output **chosen)
{
    AUTO_FREE char *copy = xstrdup(value);
    AUTO_FREE char *names = xstrdup("");
    const char *wanted = text_trim(copy);
    for (*chosen = choices; (*chosen)->name; ++*chosen) {
        if (strcasecmp((*chosen)->name, wanted) == 0)
            return NULL;
        names = reconcat(names, names, *names ? ", " : "", (*chosen)->name, NULL);
    }
    return formatted("unknown %s '%s'; choose from: %s", kind, value, names);
}

static char *set_view(void *request, const char *value)
{
    return choose(output_views, "view", value, &((struct request *)request)->settings.view);
}

static char *set_format(void *request, const char *value)
{
    return choose(output_formats, "format", value, &((struct request *)request)->settings.format);
}

static char *set_threads(void *request, const char *value)
{
    bool main_only = strcasecmp(value, "main") == 0;
    ((struct request *)request)->settings.main_thread_only = main_only;
    return main_only || strcasecmp(value, "all") == 0
               ? NULL
               : formatted("'%s' is neither main nor all", value);
}

#define DEFINE_SETTER(name, field, expression)             \
    static char *name(void *request, const char *value)    \
    {                                                      \
        (void)value;                                       \
        ((struct request *)request)->field = (expression); \
        return NULL;                                       \
    }

DEFINE_SETTER(set_output, output_path, value)
DEFINE_SETTER(set_groups, groups_path, xstrdup(value))
DEFINE_SETTER(show_all_rows, settings.shows_all_rows, true)
DEFINE_SETTER(be_brief, settings.is_brief, true)
DEFINE_SETTER(keep_leaves, keeps_leaves, true)
DEFINE_SETTER(list_groups, lists_groups, true)

static const struct command_option options[] = {
    {'O', "view", "VIEW", NULL, set_view,
     "profile, mpi, omp, pthread, io, heap, counters, threads, now"},
    {'T', "all-rows", NULL, NULL, show_all_rows, "hide no small rows"},
    {0, "brief", NULL, NULL, be_brief, "a short header, and the ten largest rows"},
    {0, "no-rollup", NULL, NULL, keep_leaves, "charge time to the innermost function"},
    {0, "format", "FORMAT", NULL, set_format, "text (default), json or folded"},
    {0, "threads", "all|main", NULL, set_threads, "folded: all CPU time (default), or wall time"},
    {'o', "output", "FILE", NULL, set_output, "write to FILE, not to standard output"},
    {0, "groups", "FILE", "PRUN_GROUP_RULES", set_groups, "more rules for function groups"},
    {0, "list-groups", NULL, NULL, list_groups, "print the built-in rules"},
};

static void fail_on(const char *problem)
{
    if (!problem)
        return;
    fprintf(stderr, "prun-report: %s\n", text_printable(problem));
    exit(EXIT_ERROR);
}

static void write_report(const struct request *request, const struct model *model)
{
    bool to_file = request->output_path && strcmp(request->output_path, "-") != 0;
    FILE *out = to_file ? fopen(request->output_path, "we") : stdout;
    if (out)
        request->settings.format->write(out, model, &request->settings);
    if (!out || ferror(out) || fclose(out) != 0)
        fail_on(formatted("cannot write %s: %s", to_file ? request->output_path : "the report",
                          strerror(errno)));
}

int main(int argc, char **argv)
{
    static const struct command_line line = {
        .program = "prun-report",
        .usage = "Usage: prun-report [OPTIONS] DIR\n"
                 "Says where the time went in the experiment DIR, which prun recorded.\n",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    struct request request = {.settings = {.format = output_formats, .view = output_views}};
    int first_word;
    fail_on(command_line_parse(&line, argc, argv, &request, &first_word));
    if (request.lists_groups)
        return fputs(builtin_group_rules, stdout) < 0 ? EXIT_ERROR : 0;
    if (first_word == argc)
        fail_on("no experiment given; the usage is: prun-report [OPTIONS] DIR");
    if (first_word + 1 < argc)
        fail_on(formatted("give one experiment, not %d: '%s' and '%s'%s", argc - first_word,
                          argv[first_word], argv[first_word + 1],
                          first_word + 2 < argc ? "..." : ""));
    struct groups groups = {0};
    fail_on(groups_load(&groups, request.groups_path));
    struct model model = model_new(argv[first_word], &groups, !request.keeps_leaves);
    fail_on(model_load(&model));
    write_report(&request, &model);
    model_free(&model);
    groups_free(&groups);
    return 0;
}
