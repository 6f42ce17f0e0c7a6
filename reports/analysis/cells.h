/* The words and cells that the text views share. Returned texts are the caller's to free. */
#pragma once

#include "base/terminal.h"
#include "reports/cli/output.h"
#include "reports/render/grid.h"

/* "Time", or "Count" with --event; and that with a per cent sign. */
const char *amount_heading(const struct model *model);
const char *share_heading(const struct model *model);
char *amount_text(const struct model *model, double amount);
char *share_text(double part, double whole);

/* A title, and under it what is measured, with `more` behind that. */
void print_heading(FILE *out, const struct model *model, const char *title, enum clock_kind clock,
                   const char *more);
void print_hidden_count(FILE *out, size_t hidden);
/* Says so if the main thread's time leaves out much of the work. */
void print_other_threads_hint(const struct report *report, enum clock_kind clock);
bool other_threads_matter(const struct program *program);

/* A function's short name, indented for `depth`, with the site's line if there is one. */
char *tree_label(const struct model *model, const char *name, uint32_t site, unsigned depth);
/* Its short name; a region keeps its whole label. */
char *row_label(const struct function *function);
