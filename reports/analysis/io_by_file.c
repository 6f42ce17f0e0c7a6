#include "reports/analysis/io_by_file.h"

#include <math.h>

struct file_listing {
    const struct model *model;
    size_t most_rows;
    double least_seconds;
};

static const char *const kind_keys[IO_KINDS] = {"read", "write", "metadata"};

static void add_columns(struct table *table)
{
    TABLE_COLUMN(table, .key = "pattern", .is_identity = true);
    TABLE_COLUMN(table, "files", "Files", COLUMN_COUNT, .is_statistic = true, .position = 1);
    TABLE_COLUMN(table, .key = "more_files", .kind = COLUMN_FLAG);
    TABLE_COLUMN(table, "ranks", "Ranks", COLUMN_COUNT, .is_statistic = true, .position = 1);
    TABLE_COLUMN(table, .key = "time", .kind = COLUMN_SPREAD, .unit = UNIT_SECONDS);
    TABLE_EACH (key, kind_keys) {
        TABLE_COLUMN(table, .key = "calls", .kind = COLUMN_COUNT, .group = *key);
        TABLE_COLUMN(table, .key = "bytes", .kind = COLUMN_BYTES, .group = *key);
        TABLE_COLUMN(table, .key = "time", .kind = COLUMN_SPREAD, .unit = UNIT_SECONDS,
                     .group = *key);
    }
    TABLE_COLUMN(table, .heading = "Data\nTime", .kind = COLUMN_SECONDS, .hides_zero = true);
    TABLE_COLUMN(table, .heading = "Bytes\nRead", .kind = COLUMN_BYTES, .hides_zero = true);
    TABLE_COLUMN(table, .heading = "Bytes\nWritten", .kind = COLUMN_BYTES, .hides_zero = true);
    TABLE_COLUMN(table, .heading = "Data\nCalls", .kind = COLUMN_COUNT, .hides_zero = true);
    TABLE_COLUMN(table, .heading = "MB/s", .kind = COLUMN_RATIO, .decimals = 1, .hides_zero = true);
    TABLE_COLUMN(table, .heading = "Meta\nTime", .kind = COLUMN_SECONDS, .hides_zero = true);
    TABLE_COLUMN(table, .heading = "Meta\nCalls", .kind = COLUMN_COUNT, .hides_zero = true);
}

static void put_cells(struct table *table, const rank_list *ranks, const struct file_group *group)
{
    table_put_text(table, group->pattern);
    /* Nobody knows how many files are behind [unknown file]. */
    table_put_number(table, group->pattern[0] == '[' ? NAN : group->files);
    table_put_number(table, group->has_more_files);
    table_put_number(table, group->ranks);
    table_put_spread(table, &group->all_time, ranks);
    for (int kind = 0; kind < IO_KINDS; kind++) {
        table_put_number(table, group->calls[kind]);
        table_put_number(table, group->bytes[kind]);
        table_put_spread(table, &group->time[kind], ranks);
    }
    double seconds = group->time[IO_READ].sum + group->time[IO_WRITE].sum;
    double bytes = group->bytes[IO_READ] + group->bytes[IO_WRITE];
    table_put_number(table, seconds / group->ranks);
    table_put_number(table, group->bytes[IO_READ]);
    table_put_number(table, group->bytes[IO_WRITE]);
    table_put_number(table, group->calls[IO_READ] + group->calls[IO_WRITE]);
    table_put_number(table, seconds > 0 ? bytes / 1e6 / seconds : NAN);
    table_put_number(table, group->time[IO_METADATA].sum / group->ranks);
    table_put_number(table, group->calls[IO_METADATA]);
}

/* One rank that writes for all holds up the job, however small its share of the sum. */
static int compare_by_longest_time(const void *left, const void *right)
{
    const struct file_group *a = *(const struct file_group *const *)left;
    const struct file_group *b = *(const struct file_group *const *)right;
    int order = COMPARE(b->all_time.max, a->all_time.max);
    return order ? order : strcmp(a->pattern, b->pattern);
}

static void fill_files(struct table *table, const void *context)
{
    const struct file_listing *listing = context;
    ARRAY(const struct file_group *) sorted = {0};
    ARRAY_EACH (group, listing->model->files.groups)
        *ARRAY_ADD(sorted) = group;
    ARRAY_SORT(sorted, compare_by_longest_time);
    size_t hidden = 0;
    bool has_more_files = false;
    ARRAY_EACH (group, sorted) {
        struct row *row = table_add_row(table, xstrdup((*group)->pattern));
        row->is_hidden =
            row->number >= listing->most_rows || (*group)->all_time.max < listing->least_seconds;
        hidden += row->is_hidden;
        has_more_files |= (*group)->has_more_files;
        put_cells(table, &listing->model->overview.ranks, *group);
    }
    free(sorted.items);

    if (has_more_files)
        table_add_note(table,
                       "The job used too many files to count them all, so Files is a lower bound.");
    if (hidden)
        table_add_hint(table, "Not shown: %zu more; -O io -T shows all.", hidden);
}

struct table *add_io_by_file(const struct model *model, table_list *tables, const char *key,
                             size_t most_rows, double least_seconds)
{
    struct table *table = table_new(tables, key, "I/O by File", model->overview.ranks.count);
    table->caption =
        concat(table->ranks > 1 ? "Bytes and calls are totals; times and rates are for one of the "
                                  "ranks that used the files. "
                                : "",
               "Meta is opening, closing, seeking and the like; * stands for numbers", NULL);
    table->label_heading = xstrdup("File");
    table->is_left_out_if_empty = true;
    add_columns(table);
    struct file_listing listing = {model, most_rows, least_seconds};
    table_defer(table, fill_files, &listing, sizeof listing);
    return table;
}
