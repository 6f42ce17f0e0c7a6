/* Typed tables: what an analysis returns, and all that a renderer or a comparison knows of it.
 *
 * A table has two audiences. Programs (JSON, CSV) get every row, and each column that has a key.
 * People (text, the page) get the rows that are not hidden, each with its label, and each column
 * that has a heading.
 *
 * To build one: table_new(), its columns, then for each row table_add_row() and one table_put_*()
 * for each column in order. A table owns copies of all its texts. */
#pragma once

#include "base/terminal.h"
#include "base/words.h"
#include "format/profile.h"
#include "reports/model/spread.h"

/* Besides those of format/profile.h. */
#define UNIT_SECONDS "s"
#define UNIT_PERCENT "%"

enum column_kind {
    COLUMN_NAME,    /* text */
    COLUMN_INTEGER, /* a rank, a line or an id: never summed or compared */
    COLUMN_FLAG,
    COLUMN_SECONDS,
    COLUMN_COUNT,
    COLUMN_BYTES,
    COLUMN_SPREAD, /* of its unit, over ranks; people see the mean */
    COLUMN_PERCENT,
    COLUMN_RATIO,  /* any other real number */
    COLUMN_CHANGE, /* a difference in its unit, shown with its sign */
    COLUMN_NESTED, /* a list or an object, such as a path of names */
    COLUMN_KINDS
};

struct column {
    const char *key;     /* NULL if it only restates other columns for people */
    const char *heading; /* NULL if it is only for programs; may have two lines */
    enum column_kind kind;
    const char *unit;  /* seconds, bytes and percent get theirs by themselves; may be NULL */
    const char *group; /* the key of an object that it is in; or NULL */
    bool is_identity;  /* these cells and its parent tell a row from the others, also across runs */
    bool is_summed;    /* a sum over the table's ranks, of which people see the mean */
    bool is_mean;      /* over ranks, so that even a count need not be whole */
    bool is_statistic; /* a maximum or the like, which does not add up over rows */
    bool is_sampled;   /* and not exact */
    bool hides_zero;   /* people see a zero as unknown */
    bool is_bare;      /* people see no commas and no per cent sign */
    int decimals;      /* 0 for what is usual for the kind */
    int position;      /* people see columns in rising position, and else in their order */
    int width;         /* the least, in the layouts without rules; below 0 to align left */
};

enum cell_state {
    CELL_ABSENT,  /* no key in JSON, and blank */
    CELL_UNKNOWN, /* null, and "--" */
    CELL_KNOWN,
};

struct cell {
    enum cell_state state;
    bool is_noise; /* chance alone could give it: people see a ~ */
    double number; /* of a spread, the mean */
    union {
        char *text;
        struct spread *spread; /* with every rank counted in */
        json_t *nested;
    };
};

struct row {
    char *label; /* for people; may be NULL */
    size_t number;
    size_t parent;   /* in a tree, 1 + the number of the row above it, which comes earlier; or 0 */
    int level;       /* 0 for a total, 1 for a usual row, and more for the parts of one */
    unsigned indent; /* of the label, in steps */
    bool is_hidden;
    bool is_remark; /* only a label, for people */
    enum style style;
    const char *unit;   /* of its cells in columns that have none; a constant, or NULL */
    struct cell *cells; /* one for each column */
};

/* How text sets a table. */
enum table_layout {
    LAYOUT_GRID,      /* CrayPat's: ruled columns, then the label */
    LAYOUT_OUTLINE,   /* Caliper's: the label, then columns of fixed width */
    LAYOUT_LOG,       /* columns of fixed width, then the label; printed as the rows come */
    LAYOUT_SENTENCES, /* the labels, numbered */
    LAYOUT_STACKS,    /* each label, and under it the names of the row's list */
    LAYOUT_SOURCE,    /* columns of fixed width, then a line of source code */
    LAYOUT_FIELDS,    /* each label, and beside it the text of its one cell */
    LAYOUT_COUNT
};

/* Printed under the table. */
struct table_note {
    char *text;
    bool is_hint; /* about how people see it, so programs do not get it */
};

struct table {
    char *key;     /* names it in JSON, CSV and comparisons; NULL if it is only for people */
    char *part;    /* tells tables of one key apart, as by their program; or NULL */
    char *title;   /* may be NULL, like the next three */
    char *caption; /* what is measured */
    char *label_heading;
    char *absence; /* why the run has no such table, worded like an error */
    ARRAY(struct table_note) notes;
    enum table_layout layout;
    size_t ranks;        /* that its spreads and sums are over */
    size_t omitted_rows; /* that only -T would have made */
    bool is_listed;      /* every JSON report has its rows under its key, whose dots nest */
    bool is_record;      /* it has one row, which JSON has as an object and not as a list */
    bool is_tree;        /* programs get each row's `id` and `parent` */
    bool is_main;        /* the view's CSV, if that is not its first table with a key */
    bool is_repeat;      /* it adds nothing where all views are shown, as on the page */
    bool is_for_programs;
    bool is_left_out_if_empty; /* for people */
    ARRAY(struct column) columns;
    ARRAY(struct row) rows; /* of a deferred table, only after table_keep_rows() */
    size_t row_count;       /* so far */

    /* The rest is table.c's own. */
    size_t next_cell;
    void (*fill)(struct table *table, const void *context);
    void *fill_context;
    size_t notes_before_fill;
    struct row_visit *visit;
};

typedef ARRAY(struct table *) table_list;

/* Adds an empty one to the list, which owns it. Any of the texts may be NULL. */
struct table *table_new(table_list *tables, const char *key, const char *title, size_t ranks);
/* A sentence for people between tables. */
void tables_add_remark(table_list *tables, const char *sentence);
void tables_free(table_list *tables);

void table_add_column(struct table *table, struct column column);
#define TABLE_COLUMN(table, ...) table_add_column(table, (struct column){__VA_ARGS__})
__attribute__((format(printf, 2, 3))) void table_add_note(struct table *table, const char *format,
                                                          ...);
__attribute__((format(printf, 2, 3))) void table_add_hint(struct table *table, const char *format,
                                                          ...);

/* A usual row, which takes `label` over. The pointer lasts until the next row is added. */
struct row *table_add_row(struct table *table, char *label);
/* Each fills the last row's next cell. NAN and NULL are unknown. Cells never filled are absent. */
struct cell *table_put_number(struct table *table, double number);
void table_put_text(struct table *table, const char *text);
void table_put_spread(struct table *table, const struct spread *spread, const rank_list *ranks);
void table_put_nested(struct table *table, json_t *value); /* takes it over */
void table_put_absent(struct table *table);

/* A table without a title, such as a header, and one of its rows. */
struct table *table_of_fields(table_list *tables);
__attribute__((format(printf, 3, 4))) void table_add_field(struct table *table, const char *label,
                                                           const char *format, ...);

/* Leaves the rows to `fill`, which runs whenever they are wanted, with a copy of `context`. So a
 * table costs nothing until it is printed, and then holds one row at a time. `fill` may add notes,
 * but no columns. */
void table_defer(struct table *table, void (*fill)(struct table *table, const void *context),
                 const void *context, size_t context_size);

typedef void row_visitor(const struct table *table, const struct row *row, void *context);
/* Visits all rows in order, deferred or not. A row lasts only for its visit. */
void table_each_row(struct table *table, row_visitor *visitor, void *context);
/* Fills `rows` for good, so that the table outlives what it was made from. */
void table_keep_rows(struct table *table);

/* The index of the column with this key and no group; or -1. */
int table_find_column(const struct table *table, const char *key);

/* Whether it holds an amount, which can be summed over rows and compared between runs. */
bool column_is_amount(const struct column *column);
/* What people see of a known number: the mean over ranks of a spread or a sum. */
double cell_mean(const struct table *table, const struct column *column, const struct cell *cell);
