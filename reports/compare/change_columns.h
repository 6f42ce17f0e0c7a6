/* The columns that show a change, for all the tables of a comparison. For columns, `quantity` is
 * NULL if each row has a unit of its own. */
#pragma once

#include "reports/analysis/table.h"
#include "reports/compare/matching.h"

/* For a mean in the quantity's unit. Either of `key` and `heading` may be NULL. */
struct column quantity_column(const struct quantity *quantity, const char *key,
                              const char *heading);
/* The same for a difference, which people see with its sign. */
struct column difference_column(const struct quantity *quantity, const char *key,
                                const char *heading);

/* What programs get: `base`, `new`, `change`, `percent`, `low`, `high` and `significant`. */
void add_change_columns(struct table *table, const struct quantity *quantity);
void put_change(struct table *table, const struct change *change);

/* What people see of it. The second also gives the row its colour. */
void add_shown_change_columns(struct table *table, const struct quantity *quantity);
void put_shown_change(struct table *table, const struct change *change,
                      const struct quantity *quantity);

/* Only the last two of those: the per cent and the verdict. */
void add_verdict_columns(struct table *table);
void put_verdict(struct table *table, const struct change *change, const struct quantity *quantity);

/* What programs get of a part: what names it, and its change. */
void add_part_columns(struct table *table, const struct list_subject *subject);
void put_part(struct table *table, const struct list_change *list, const struct part_change *part,
              const char *label);
