#include "reports/cli/streams.h"

#include "base/terminal.h"
#include "base/text.h"

void fail_on(const struct error *error)
{
    if (!error)
        return;
    progress_clear();
    fprintf(stderr, "prun-report: %s\n", text_printable(error->message));
    exit(EXIT_ERROR);
}

static void fail_to_write(const char *path)
{
    fail_on(error_from_errno("cannot write %s: %m", path ? path : "the report"));
}

void warn_of_unheeded(const struct request *request, struct run_traits runs)
{
    word_list warnings = unheeded_options(request, runs);
    ARRAY_EACH (warning, warnings) {
        AUTO_FREE char *text = text_printable(*warning);
        fprintf(stderr, "prun-report: warning: %s\n", text);
    }
    word_list_free(&warnings);
}

FILE *open_output(const char *path)
{
    FILE *out = path ? fopen(path, "we") : stdout;
    if (!out)
        fail_to_write(path);
    terminal_detect(out);
    return out;
}

void close_output(FILE *out, const char *path)
{
    if (ferror(out) || fclose(out) != 0)
        fail_to_write(path);
}
