/* Every measure at once, by call path, function and line, and each of those over time. It lets the
 * page change its measure and its stretch of time without reading the ranks again. Amounts are
 * charged as in tables, and summed over ranks. */
#pragma once

#include "base/map.h"
#include "reports/model/epoch_series.h"

/* More ranks than this share columns. */
enum { MOST_RANK_COLUMNS = 200 };

enum breakdown_kind {
    OF_CONTEXT,
    OF_PATHS_BELOW, /* that were folded into the context */
    OF_FUNCTION,
    OF_SITE,
};

/* The extremes of some consecutive ranks. A rank is given by its index in the overview. */
struct rank_column {
    float least;
    float most;
    uint32_t least_index;
    uint32_t most_index;
    uint32_t end_index; /* behind the last that had any; 0 if none has */
};

struct breakdown_row {
    uint32_t measure; /* an index into the overview's */
    enum breakdown_kind kind;
    uint32_t subject;
    double sum;
    /* Only the epochs from the first to the last that have any. Counted calls have none. */
    uint64_t first_epoch; /* since 1970 */
    uint32_t epoch_count;
    double *by_epoch;

    /* The rest is only for functions. */
    double max;
    struct rank_column *columns; /* NULL if there was no room */
    uint32_t first_known_column;
};

struct breakdown {
    bool is_kept;
    bool is_of_main_thread;
    size_t ranks_per_column;
    size_t column_count;
    size_t columns_in_use;
    struct epoch_grid grid; /* in the end, that of the history */
    ARRAY(struct breakdown_row) rows;
    struct map row_numbers;
};

/* Before the first of at most so many ranks. */
void breakdown_expect_ranks(struct breakdown *breakdown, size_t ranks);
/* Before amounts in the epochs of `grid` are added. */
void breakdown_cover(struct breakdown *breakdown, struct epoch_grid grid);

/* Makes it if need be. The pointer lasts until the next row is made. */
struct breakdown_row *breakdown_row(struct breakdown *breakdown, uint32_t measure,
                                    enum breakdown_kind kind, uint32_t subject);
/* `epoch` is counted since 1970, in those of the breakdown's grid. The sum stays as it is. */
void breakdown_add_in_epoch(struct breakdown_row *row, uint64_t epoch, double amount);
/* Takes a function's whole amount on one rank. Ranks come in rising order. */
void breakdown_note_rank(struct breakdown *breakdown, struct breakdown_row *row, uint32_t index,
                         double amount, bool is_large);
/* With zeros for the ranks that had none. The row must have columns. */
struct rank_column breakdown_column(const struct breakdown *breakdown,
                                    const struct breakdown_row *row, size_t column, size_t ranks);

/* What became of a context when the tree was folded. */
struct context_move {
    uint32_t number;
    bool is_folded;
};

void breakdown_move_contexts(struct breakdown *breakdown, const struct context_move *moves);
void breakdown_free(struct breakdown *breakdown);
