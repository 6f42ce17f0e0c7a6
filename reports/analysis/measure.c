#include "reports/analysis/measure.h"

#include <ctype.h>

static const double NOTABLE_OTHER_WORK = 0.05;

bool measures_time(const struct model *model)
{
    return !model->selection.metric;
}

bool measures_seconds(const struct model *model)
{
    return model_measure(model)->unit == MEASURED_IN_SECONDS;
}

static bool measures_event(const struct model *model)
{
    return overview_find_event(&model->overview, model->selection.metric) >= 0;
}

const char *unit_of_measure(const struct measure *measure)
{
    static const char *const units[MEASURE_UNITS] = {UNIT_SECONDS, UNIT_BYTES, UNIT_COUNT};
    return units[measure->unit];
}

const char *measure_unit(const struct model *model)
{
    return measures_event(model) ? model->selection.metric : unit_of_measure(model_measure(model));
}

char *title_of_measure(const struct model *model, const struct measure *measure,
                       enum clock_kind clock)
{
    bool is_event = measure && overview_find_event(&model->overview, measure->name) >= 0;
    const char *what = measure ? measure->label : clock == CLOCK_WALL ? "wall time" : "CPU time";
    const char *threads = clock == CLOCK_WALL ? "the main thread"
                          : selection_filters_threads(&model->selection)
                              ? "the chosen threads"
                              : "all threads and processes";
    char *title = concat(what, is_event || !measure ? " of " : ", over ", threads, NULL);
    *title = (char)(is_event ? *title : toupper((unsigned char)*title));
    return title;
}

char *measure_title(const struct model *model, enum clock_kind clock)
{
    return title_of_measure(model, measures_time(model) ? NULL : model_measure(model), clock);
}

const char *amount_heading(const struct model *model)
{
    static const char *const headings[MEASURE_UNITS] = {"Time", "Bytes", "Count"};
    return headings[model_measure(model)->unit];
}

const char *percent_heading(const struct model *model)
{
    static const char *const headings[MEASURE_UNITS] = {"Time%", "Bytes%", "Count%"};
    return headings[model_measure(model)->unit];
}

struct column spread_column(const struct model *model, const char *key, const char *heading)
{
    return (struct column){key, heading, COLUMN_SPREAD, measure_unit(model),
                           .is_sampled = !model_measure(model)->is_exact};
}

struct column amount_column(const struct model *model, const char *key, const char *heading)
{
    static const enum column_kind kinds[MEASURE_UNITS] = {COLUMN_SECONDS, COLUMN_BYTES,
                                                          COLUMN_COUNT};
    struct column column = spread_column(model, key, heading);
    column.kind = kinds[model_measure(model)->unit];
    column.is_mean = true;
    return column;
}

struct column statistic_column(const struct model *model, const char *key, const char *heading)
{
    struct column column = amount_column(model, key, heading);
    column.is_statistic = true;
    return column;
}

struct column max_column(const struct model *model)
{
    return statistic_column(model, NULL, model->overview.ranks.count > 1 ? "Max" : NULL);
}

struct column percent_column(const struct model *model)
{
    return (struct column){"percent", percent_heading(model), .kind = COLUMN_PERCENT};
}

double percent_of(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

struct table *measured_table(table_list *tables, const struct model *model, const char *key,
                             const char *title, enum clock_kind clock, const char *more)
{
    size_t ranks = model->overview.ranks.count;
    struct table *table = table_new(tables, key, title, ranks);
    AUTO_FREE char *what = measure_title(model, clock);
    table->caption = concat(what, measures_seconds(model) ? ", in seconds" : "",
                            ranks > 1 ? "; mean over ranks" : "", more, NULL);
    return table;
}

void defer_to(struct table *table, void (*fill)(struct table *, const void *),
              const struct analysis *analysis)
{
    table_defer(table, fill, analysis, sizeof *analysis);
}

void list_unless_absent(struct table *table, const char *absence,
                        void (*fill)(struct table *, const void *), const struct analysis *analysis)
{
    table->is_listed = true;
    if (absence)
        table->absence = xstrdup(absence);
    else
        defer_to(table, fill, analysis);
}

void note_small_rows(struct table *table, size_t count)
{
    if (count)
        table_add_hint(table, "Not shown: %zu small row%s; -T shows all.", count,
                       plural((double)count));
}

bool other_threads_matter(const struct program *program)
{
    return program->other_threads_cpu >
           NOTABLE_OTHER_WORK * program->tables[CLOCK_CPU].total.time.sum;
}

void note_other_threads(struct table *table, const struct analysis *analysis)
{
    bool matter = false;
    ARRAY_EACH (program, analysis->model->programs)
        matter |= other_threads_matter(program);
    if (matter &&
        chosen_clock(analysis->model, analysis->settings, CLOCK_NOT_CHOSEN) == CLOCK_NOT_CHOSEN)
        table_add_note(table, "Other threads did some of the work; --threads all shows it.");
}

struct table *list_new(table_list *tables, const struct model *model, const char *key)
{
    struct table *table = table_new(tables, key, NULL, model->overview.ranks.count);
    table->is_listed = table->is_for_programs = true;
    return table;
}
