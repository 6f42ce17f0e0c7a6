/* How rows name functions and places: in a label for people, and in cells for programs. */
#pragma once

#include "reports/analysis/table.h"
#include "reports/model/model.h"

/* NULL for NO_FUNCTION. */
const char *function_name(const struct model *model, uint32_t function);

/* The labels of one table's functions, each as short as it can be without looking like another.
 * Name all that people will see with labels_show(), and only then ask for the first label. */
struct labels {
    const struct model *model;
    bool *is_shown;
    word_list texts;
};

struct labels labels_new(const struct model *model);
/* With every function of the JSON report's list shown. */
struct labels labels_of_listed(const struct model *model);
/* NO_FUNCTION is passed over. */
void labels_show(struct labels *labels, uint32_t function);
/* It lasts until labels_free(). */
const char *label_of(struct labels *labels, uint32_t function);
void labels_free(struct labels *labels);

#define AUTO_LABELS __attribute__((cleanup(labels_free)))

/* For nested cells: the names of these functions, and those from the root down to a context. */
json_t *names_json(const struct model *model, const function_path *path);
json_t *stack_json(const struct model *model, uint32_t context);

/* The identity columns `name`, and `file` and `line`. */
void add_name_column(struct table *table);
void add_site_columns(struct table *table);
void put_site(struct table *table, const struct site *site);

/* A row of a tree, indented for `depth` from 0, with the site's line if it has one. */
struct row *add_tree_row(struct table *table, const char *name, const struct site *site,
                         unsigned depth);
/* The row at level 0. */
void add_total_row(struct table *table);

/* Where ranks run several programs, makes the table the part for this one. */
void name_program(struct table *table, const struct model *model, const struct program *program);
