/* Tables as JSON. */
#pragma once

#include "reports/analysis/table.h"
#include "reports/render/json_writer.h"

/* An object with each column's key. */
json_t *row_json(const struct table *table, const struct row *row);

/* The list of its rows. */
void write_rows_json(struct json_writer *writer, const char *key, struct table *table);
/* Into the open list, an object for each table that has a key: its title, columns, rows and notes.
 * `view` names what made them. */
void write_tables_json(struct json_writer *writer, const char *view, const table_list *tables);
/* Into the open object, the listed tables under their keys. */
void write_listed_tables_json(struct json_writer *writer, const table_list *tables);
