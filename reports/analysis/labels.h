/* How rows name functions and places: in a label for people, and in cells for programs. Returned
 * texts are the caller's to free. */
#pragma once

#include "reports/analysis/table.h"
#include "reports/model/model.h"

/* NULL for NO_FUNCTION. */
const char *function_name(const struct model *model, uint32_t function);
/* Its short name. */
char *function_label(const struct model *model, uint32_t function);
/* The names from the root down to the context, for a nested cell. */
json_t *stack_json(const struct model *model, uint32_t context);

/* The identity columns `name`, and `file` and `line`. */
void add_name_column(struct table *table);
void add_site_columns(struct table *table);
void put_site(struct table *table, const struct site *site);

/* A row of a tree, indented for `depth` from 0, with the site's line if it has one. Takes `label`
 * over. */
struct row *add_tree_row(struct table *table, char *label, const struct site *site, unsigned depth);
/* The row at level 0. */
void add_total_row(struct table *table);

/* Where ranks run several programs, makes the table the part for this one. */
void name_program(struct table *table, const struct model *model, const struct program *program);
