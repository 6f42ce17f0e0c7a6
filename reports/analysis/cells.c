#include "reports/analysis/cells.h"

#include "symbolize/demangle.h"

static const double NOTABLE_OTHER_WORK = 0.05;

enum { DEEPEST_INDENT = 40 };

const char *amount_heading(const struct model *model)
{
    return model->selection.event ? "Count" : "Time";
}

const char *share_heading(const struct model *model)
{
    return model->selection.event ? "Count%" : "Time%";
}

char *amount_text(const struct model *model, double amount)
{
    return model->selection.event ? count_text(amount) : formatted("%.6f", amount);
}

char *share_text(double part, double whole)
{
    return formatted("%.1f%%", whole > 0 ? 100 * part / whole : 0);
}

void print_heading(FILE *out, const struct model *model, const char *title, enum clock_kind clock,
                   const char *more)
{
    const char *event = model->selection.event;
    const char *threads = clock == CLOCK_WALL              ? "the main thread"
                          : model->selection.threads.count ? "the chosen threads"
                                                           : "all threads and processes";
    AUTO_FREE char *text =
        formatted("%s of %s%s%s%s",
                  event                 ? event
                  : clock == CLOCK_WALL ? "Wall time"
                                        : "CPU time",
                  threads, event ? "" : ", in seconds",
                  model->overview.ranks.count > 1 ? "; mean over ranks" : "", more);
    print_title(out, "%s", title);
    print_paragraph(out, "", text);
    fputc('\n', out);
}

void print_hidden_count(FILE *out, size_t hidden)
{
    if (hidden)
        fprintf(out, "Not shown: %zu small row%s; -T shows all.\n", hidden, plural((double)hidden));
}

bool other_threads_matter(const struct program *program)
{
    return program->other_threads_cpu >
           NOTABLE_OTHER_WORK * program->tables[CLOCK_CPU].total.time.sum;
}

void print_other_threads_hint(const struct report *report, enum clock_kind clock)
{
    bool matter = false;
    ARRAY_EACH (program, report->model->programs)
        matter |= other_threads_matter(program);
    if (matter && clock == CLOCK_WALL && report->settings->clock == CLOCK_NOT_CHOSEN)
        fputs("Other threads did some of the work; --threads all shows it.\n", report->out);
}

char *tree_label(const struct model *model, const char *name, uint32_t site, unsigned depth)
{
    const struct site *place = &model->catalog.sites.items[site];
    AUTO_FREE char *brief = shorten_name(name);
    AUTO_FREE char *level = depth > DEEPEST_INDENT ? formatted("(%u) ", depth) : xstrdup("");
    AUTO_FREE char *line =
        place->file ? formatted(":%s:line.%u", file_name(place->file), place->line) : xstrdup("");
    return formatted("%*s%s%s%s", 2 * (int)MIN(depth, DEEPEST_INDENT), "", level, brief, line);
}

char *row_label(const struct function *function)
{
    return function->module ? shorten_name(function->name) : xstrdup(function->name);
}
