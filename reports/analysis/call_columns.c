#include "reports/analysis/call_columns.h"

#include <math.h>

#include "reports/analysis/json_values.h"
#include "reports/analysis/labels.h"

#define BIN(text)                                                               \
    {                                                                           \
        .heading = text, .kind = COLUMN_COUNT, .is_summed = true, .decimals = 1 \
    }

static const struct column columns[CALL_COLUMNS] = {
    [CALL_NAME] = {.key = "name", .is_identity = true},
    [CALL_CALLS] = {"calls", "Calls", COLUMN_COUNT, .is_summed = true, .decimals = 1},
    [CALL_BYTES] = {"bytes", "Bytes", COLUMN_BYTES, .is_summed = true, .hides_zero = true},
    [CALL_TIME] = {"time", "Time", COLUMN_SPREAD, .unit = UNIT_SECONDS},
    [CALL_PATH] = {.key = "path", .is_identity = true},
    [CALL_CALLER] = {.key = "caller", .is_identity = true},
    [CALL_FILE] = {.key = "file", .is_identity = true},
    [CALL_LINE] = {.key = "line", .kind = COLUMN_INTEGER, .is_identity = true},
    [CALL_SIZE_BINS] = {.key = "size_bins", .kind = COLUMN_NESTED},
    [CALL_BYTES_PER_SECOND] = {.key = "bytes_per_second", .kind = COLUMN_RATIO, .unit = "bytes/s"},
    [CALL_LIVE_AT_PEAK] = {"live_at_peak", "Live at Peak", COLUMN_BYTES, .is_summed = true},
    [CALL_THREADS] = {"threads", "Threads", COLUMN_COUNT, .is_statistic = true},
    [CALL_BUSIEST_THREAD] = {.key = "busiest_thread", .kind = COLUMN_SECONDS, .is_summed = true},
    [CALL_MEAN_THREAD] = {.key = "mean_thread", .kind = COLUMN_SECONDS, .is_summed = true},
    [CALL_THROUGH] = {.key = "through", .kind = COLUMN_NESTED, .is_identity = true},
    [CALL_STACK] = {.key = "stack", .kind = COLUMN_NESTED, .is_identity = true},
    [CALL_IS_REPEAT] = {.key = "repeat", .kind = COLUMN_FLAG},
    [CALL_MAX_TIME] = {.heading = "Max Time", .kind = COLUMN_SECONDS, .is_statistic = true},
    [CALL_BYTES_PER_CALL] = {.heading = "Bytes/Call", .kind = COLUMN_BYTES, .is_statistic = true},
    [CALL_MB_PER_SECOND] = {.heading = "MB/s", .kind = COLUMN_RATIO, .decimals = 1},
    [CALL_IDLE] = {.heading = "Imb. Time", .kind = COLUMN_SECONDS, .is_summed = true},
    [CALL_IDLE_PERCENT] = {.heading = "Imb. Time%", .kind = COLUMN_PERCENT},
    [CALL_BIN] = BIN("<16B"),
    BIN("<256B"),
    BIN("<4KiB"),
    BIN("<64KiB"),
    BIN("<1MiB"),
    BIN("<16MiB"),
    BIN("More"),
};

/* From 1; or 0 if people do not see it. */
static int position_of(const struct call_listing *listing, enum call_column column)
{
    for (int i = 0; listing->shown[i]; i++)
        if (listing->shown[i] == column)
            return i + 1;
    return 0;
}

static bool has_column(const struct call_listing *listing, enum call_column column)
{
    switch (column) {
    case CALL_PATH:
        return listing->by == BY_FILE;
    case CALL_CALLER:
    case CALL_FILE:
    case CALL_LINE:
        return listing->by == BY_SITE || listing->by == BY_SAMPLED_SITE;
    case CALL_THROUGH:
        return listing->by == BY_SITE && !listing->has_regions;
    case CALL_STACK:
        return listing->by == BY_PATH || listing->by == BY_STAGE;
    case CALL_IS_REPEAT:
        return listing->group == CALLS_MPI || listing->group == CALLS_IO;
    case CALL_SIZE_BINS:
        return listing->group == CALLS_MPI && listing->by != BY_SAMPLED_SITE;
    case CALL_BYTES_PER_SECOND:
        return listing->group == CALLS_IO && !listing->is_for_windows;
    case CALL_LIVE_AT_PEAK:
        return listing->group == CALLS_HEAP && !listing->is_for_windows;
    case CALL_THREADS:
    case CALL_BUSIEST_THREAD:
    case CALL_MEAN_THREAD:
        return listing->group == CALLS_OMP;
    default:
        return columns[column].key || position_of(listing, column);
    }
}

void add_call_columns(struct table *table, const struct call_listing *listing)
{
    for (enum call_column index = CALL_NAME; index < CALL_COLUMNS; index++) {
        struct column column = columns[index];
        column.position = position_of(listing, index);
        column.is_sampled = listing->by == BY_SAMPLED_SITE;
        if (!column.position || (index == CALL_MAX_TIME && table->ranks < 2))
            column.heading = NULL;
        if (has_column(listing, index))
            table_add_column(table, column);
    }
}

static double number_of(enum call_column column, const struct call_row *row, bool is_exact)
{
    switch (column) {
    case CALL_CALLS:
        return is_exact ? row->calls : NAN;
    case CALL_BYTES:
        return is_exact ? row->bytes : NAN;
    case CALL_BYTES_PER_SECOND:
        return row->time.sum > 0 ? row->bytes / row->time.sum : NAN;
    case CALL_LIVE_AT_PEAK:
        return row->live_at_peak;
    case CALL_THREADS:
        return row->most_threads;
    case CALL_BUSIEST_THREAD:
        return row->busiest_thread;
    case CALL_MEAN_THREAD:
        return row->mean_thread;

    case CALL_MAX_TIME:
        return row->time.max;
    case CALL_BYTES_PER_CALL:
        return row->bytes ? row->bytes / MAX(row->calls, 1) : NAN;
    case CALL_MB_PER_SECOND:
        return row->bytes ? row->bytes / 1e6 / MAX(row->time.sum, 1e-9) : NAN;
    case CALL_IDLE:
        return row->busiest_thread - row->mean_thread;
    case CALL_IDLE_PERCENT:
        return imbalance_percent(row->mean_thread, row->busiest_thread, (size_t)row->most_threads);
    default:
        return row->size_bins[column - CALL_BIN];
    }
}

static json_t *size_bins_json(const struct call_row *row)
{
    json_t *bins = json_array();
    TABLE_EACH (calls, row->size_bins)
        json_array_append_new(bins, whole_number_json(*calls));
    return bins;
}

bool call_is_repeat(const struct model *model, const struct call_listing *listing,
                    const struct call_row *row)
{
    return row->is_repeat || (listing->group == CALLS_MPI && row->function != NO_FUNCTION &&
                              function_is_mpi_io(model_function(model, row->function)));
}

static json_t *path_json(const struct model *model, uint32_t number)
{
    function_path path = {0};
    path_tree_functions(&model->calls.paths, number, &path);
    json_t *names = names_json(model, &path);
    free(path.items);
    return names;
}

static void put_cell(struct table *table, const struct model *model,
                     const struct call_listing *listing, const struct call_row *row,
                     enum call_column column)
{
    const struct site *sites = model->catalog.sites.items;
    bool is_of_threads = column >= CALL_THREADS && column <= CALL_MEAN_THREAD;
    if (column == CALL_NAME)
        table_put_text(table, function_name(model, row->function));
    else if (column == CALL_TIME)
        table_put_spread(table,
                         row->group == CALLS_HEAP && !listing->is_for_windows ? NULL : &row->time,
                         &model->overview.ranks);
    else if (column == CALL_PATH)
        table_put_text(table, model->calls.files.words.items[row->place]);
    else if (column == CALL_CALLER)
        table_put_text(table, function_name(model, sites[row->place].function));
    else if (column == CALL_FILE)
        table_put_text(table, sites[row->place].file);
    else if (column == CALL_LINE)
        table_put_number(table, sites[row->place].line ? (double)sites[row->place].line : NAN);
    else if (column == CALL_THROUGH || column == CALL_STACK)
        table_put_nested(table, path_json(model, column == CALL_STACK ? row->place : row->through));
    else if (column == CALL_IS_REPEAT)
        table_put_number(table, listing->by != BY_FILE && call_is_repeat(model, listing, row));
    else if (column == CALL_SIZE_BINS)
        table_put_nested(table, size_bins_json(row));
    else if (is_of_threads && row->most_threads <= 0)
        table_put_absent(table);
    else
        table_put_number(table, number_of(column, row, listing->by != BY_SAMPLED_SITE));
}

void put_call_cells(struct table *table, const struct model *model,
                    const struct call_listing *listing, const struct call_row *row)
{
    for (enum call_column column = CALL_NAME; column < CALL_COLUMNS; column++)
        if (has_column(listing, column))
            put_cell(table, model, listing, row, column);
}
