#include "reports/model/breakdown.h"

/* 40 MB of them. Past that, only large functions get any. */
enum { MOST_COLUMNS_IN_USE = 2000000 };

void breakdown_expect_ranks(struct breakdown *breakdown, size_t ranks)
{
    breakdown->ranks_per_column = (MAX(ranks, 1) - 1) / MOST_RANK_COLUMNS + 1;
    breakdown->column_count = (MAX(ranks, 1) - 1) / breakdown->ranks_per_column + 1;
}

void breakdown_add_in_epoch(struct breakdown_row *row, uint64_t epoch, double amount)
{
    if (epoch - row->first_epoch >= row->epoch_count) {
        uint64_t first = row->epoch_count ? MIN(row->first_epoch, epoch) : epoch;
        uint64_t end = MAX(row->first_epoch + row->epoch_count, epoch + 1);
        double *wider = xcalloc(end - first, sizeof *wider);
        if (row->epoch_count)
            memcpy(wider + (row->first_epoch - first), row->by_epoch,
                   row->epoch_count * sizeof *wider);
        free(row->by_epoch);
        row->by_epoch = wider;
        row->first_epoch = first;
        row->epoch_count = end - first;
    }
    row->by_epoch[epoch - row->first_epoch] += amount;
}

/* Takes the epochs away from `from`. Each of those of `to` holds 2^shift of them. */
static void move_epochs(struct breakdown_row *to, struct breakdown_row from, uint32_t shift)
{
    for (uint32_t i = 0; i < from.epoch_count; i++)
        breakdown_add_in_epoch(to, (from.first_epoch + i) >> shift, from.by_epoch[i]);
    free(from.by_epoch);
}

void breakdown_cover(struct breakdown *breakdown, struct epoch_grid grid)
{
    struct epoch_grid before = breakdown->grid;
    breakdown->grid = epoch_grid_covering(before, grid);
    if (!before.count || before.shift == breakdown->grid.shift)
        return;
    ARRAY_EACH (row, breakdown->rows) {
        struct breakdown_row finer = *row;
        row->first_epoch = row->epoch_count = 0;
        row->by_epoch = NULL;
        move_epochs(row, finer, breakdown->grid.shift - before.shift);
    }
}

struct breakdown_row *breakdown_row(struct breakdown *breakdown, uint32_t measure,
                                    enum breakdown_kind kind, uint32_t subject)
{
    uint32_t *number = map_at(&breakdown->row_numbers, subject, (uint64_t)measure << 32 | kind);
    return ARRAY_NUMBERED(breakdown->rows, number, .measure = measure, .kind = kind,
                          .subject = subject);
}

/* A rank that is passed over had none. */
static void skip_to(struct rank_column *column, uint32_t first_index, uint32_t index)
{
    uint32_t next = column->end_index ? column->end_index : first_index;
    if (!column->end_index)
        column->least_index = column->most_index = first_index;
    if (next < index && column->least > 0) {
        column->least = 0;
        column->least_index = next;
    }
}

void breakdown_note_rank(struct breakdown *breakdown, struct breakdown_row *row, uint32_t index,
                         double amount, bool is_large)
{
    uint32_t number = index / breakdown->ranks_per_column;
    uint32_t first_index = number * breakdown->ranks_per_column;
    if (!row->columns && (is_large || breakdown->columns_in_use < MOST_COLUMNS_IN_USE)) {
        row->columns = xcalloc(breakdown->column_count, sizeof *row->columns);
        row->first_known_column = row->max > 0 ? number + 1 : 0;
        breakdown->columns_in_use += breakdown->column_count;
    }
    row->max = MAX(row->max, amount);
    if (!row->columns)
        return;
    struct rank_column *column = &row->columns[number];
    skip_to(column, first_index, index);
    if (index == first_index || amount < column->least) {
        column->least = (float)amount;
        column->least_index = index;
    }
    if (amount > column->most) {
        column->most = (float)amount;
        column->most_index = index;
    }
    column->end_index = index + 1;
}

struct rank_column breakdown_column(const struct breakdown *breakdown,
                                    const struct breakdown_row *row, size_t column, size_t ranks)
{
    struct rank_column whole = row->columns[column];
    size_t first_index = column * breakdown->ranks_per_column;
    skip_to(&whole, first_index, MIN(first_index + breakdown->ranks_per_column, ranks));
    return whole;
}

void breakdown_move_contexts(struct breakdown *breakdown, const struct context_move *moves)
{
    __typeof__(breakdown->rows) before = breakdown->rows;
    breakdown->rows = (__typeof__(before)){0};
    map_free(&breakdown->row_numbers);
    ARRAY_EACH (old, before) {
        if (old->kind == OF_FUNCTION || old->kind == OF_SITE) {
            *breakdown_row(breakdown, old->measure, old->kind, old->subject) = *old;
            continue;
        }
        struct context_move move = moves[old->subject];
        struct breakdown_row *row = breakdown_row(
            breakdown, old->measure, move.is_folded ? OF_PATHS_BELOW : old->kind, move.number);
        row->sum += old->sum;
        move_epochs(row, *old, 0);
    }
    free(before.items);
}

void breakdown_free(struct breakdown *breakdown)
{
    ARRAY_EACH (row, breakdown->rows) {
        free(row->by_epoch);
        free(row->columns);
    }
    free(breakdown->rows.items);
    map_free(&breakdown->row_numbers);
}
