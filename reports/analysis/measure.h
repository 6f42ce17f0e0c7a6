/* The columns, captions and notes of what the model measures: time, or the metric in its place. */
#pragma once

#include "reports/analysis/view.h"

/* Whether no other metric was chosen. */
bool measures_time(const struct model *model);
/* Whether its amounts are seconds, as those of some other metrics are too. */
bool measures_seconds(const struct model *model);
/* Both give a column's unit. */
const char *unit_of_measure(const struct measure *measure);
const char *measure_unit(const struct model *model);
/* Such as "CPU time of all threads and processes". The caller frees it. */
char *measure_title(const struct model *model, enum clock_kind clock);
/* The same for any measure, and with NULL for time. */
char *title_of_measure(const struct model *model, const struct measure *measure,
                       enum clock_kind clock);
/* "Time", "Bytes" or "Count", and the same with a per cent sign. */
const char *amount_heading(const struct model *model);
const char *percent_heading(const struct model *model);

/* For a mean over ranks, and for a spread. */
struct column amount_column(const struct model *model, const char *key, const char *heading);
struct column spread_column(const struct model *model, const char *key, const char *heading);
/* For a maximum or the like. */
struct column statistic_column(const struct model *model, const char *key, const char *heading);
/* "Max", for people, and only if there are several ranks. */
struct column max_column(const struct model *model);
struct column percent_column(const struct model *model);
double percent_of(double part, double whole);

/* A table whose caption says what is measured, with `more` behind that. */
struct table *measured_table(table_list *tables, const struct model *model, const char *key,
                             const char *title, enum clock_kind clock, const char *more);
/* Defers its rows to `fill`, whose context is a struct analysis. */
void defer_to(struct table *table, void (*fill)(struct table *, const void *),
              const struct analysis *analysis);
/* The same for a table that every JSON report has. `absence` says why it has no rows, or is NULL.
 */
void list_unless_absent(struct table *table, const char *absence,
                        void (*fill)(struct table *, const void *),
                        const struct analysis *analysis);

void note_small_rows(struct table *table, size_t count);
/* Says so if the main thread's time leaves out much of the work. */
void note_other_threads(struct table *table, const struct analysis *analysis);
bool other_threads_matter(const struct program *program);

/* A list that every JSON report has, and that people do not see. */
struct table *list_new(table_list *tables, const struct model *model, const char *key);
