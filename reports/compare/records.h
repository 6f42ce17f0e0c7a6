/* The rows of a run's report, read by key. They come from a model's typed tables, or from the JSON
 * that was saved from those tables, so both give one summary. A value that is missing or has the
 * wrong shape is an error that names it, and never reads as zero. */
#pragma once

#include "base/error.h"
#include "reports/analysis/table.h"

struct report_source {
    const char *name;         /* for errors */
    const json_t *objects;    /* the whole of a saved report; of a model, what is not a list */
    const table_list *tables; /* a model's lists; NULL for a saved report */
    struct error *error;      /* the first */
};

/* A row of a list, or an object of the report. */
struct record {
    struct report_source *source;
    const char *where; /* the key of the list or the object */
    size_t index;      /* in its list; SIZE_MAX for an object */
    size_t number;     /* rises from visit to visit */
    size_t parent;     /* in a tree, 1 + the number of its parent; or 0 */
    const json_t *item;
    const struct table *table;
    const struct row *row;
    const char *group; /* of the table's columns; or NULL */
};

/* In all these, null counts as missing. A dot in a list's key leads into an object. */
bool source_has(const struct report_source *source, const char *key);
struct record source_object(struct report_source *source, const char *key);

typedef void record_visitor(const struct record *record, void *context);
/* Visits the rows of one of a model's tables. */
void source_each_row(struct report_source *source, struct table *table, record_visitor *visitor,
                     void *context);
/* Visits a list that may be missing, parents first, until there is an error. */
void source_each(struct report_source *source, const char *key, record_visitor *visitor,
                 void *context);

/* The object inside a record that has the columns of this group; for NULL, the record itself. */
struct record record_group(const struct record *record, const char *group);

bool record_has(const struct record *record, const char *key);
/* Whether the key is there at all, if only with null. */
bool record_knows(const struct record *record, const char *key);

enum spread_member { SPREAD_SUM, SPREAD_MEAN, SPREAD_MAX };

/* For a missing or misshapen value these set the source's error, and give NAN, false or "". */
double record_number(const struct record *record, const char *key);
double record_spread(const struct record *record, const char *key, enum spread_member member);
bool record_flag(const struct record *record, const char *key);
const char *record_text(const struct record *record, const char *key);
/* NULL for a missing one. */
const char *record_optional_text(const struct record *record, const char *key);
const json_t *record_nested(const struct record *record, const char *key);

/* Sets the source's error: the value of `key` is not `expected`. */
void record_reject(const struct record *record, const char *key, const char *expected);
