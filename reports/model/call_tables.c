#include "reports/model/call_tables.h"

#include "reports/model/file_groups.h"

enum { MOST_SITE_ROWS = 100000, MOST_FILES = 20000 };

/* Functions and paths are numbered far below the bits that they share a word with. */
static uint64_t place_key(const struct call_row *row)
{
    return (uint64_t)row->has_outer_site << 63 | (uint64_t)row->group << 60 |
           (uint64_t)row->through << 32 | row->place;
}

static uint32_t function_key(const struct call_row *row)
{
    return row->function & INT32_MAX;
}

struct call_row *call_table_row_like(struct call_table *table, const struct call_row *wanted)
{
    uint32_t *number = map_at(&table->row_numbers, function_key(wanted), place_key(wanted));
    return ARRAY_NUMBERED(table->rows, number, .group = wanted->group, .function = wanted->function,
                          .place = wanted->place, .through = wanted->through,
                          .has_outer_site = wanted->has_outer_site);
}

struct call_row *call_table_row(struct call_table *table, enum call_group group, uint32_t function,
                                uint32_t place)
{
    return call_table_row_like(
        table, &(struct call_row){.group = group, .function = function, .place = place});
}

struct call_row *call_tables_row(struct call_tables *tables, enum call_key key,
                                 const struct call_row *wanted)
{
    struct call_table *table = &tables->by[key];
    if (!wanted->through || table->rows.count < MOST_SITE_ROWS ||
        map_get(&table->row_numbers, function_key(wanted), place_key(wanted)))
        return call_table_row_like(table, wanted);
    tables->has_too_many_sites = true;
    return NULL;
}

void call_row_join(struct call_row *to, const struct call_row *from, const rank_list *ranks)
{
    to->calls += from->calls;
    to->repeated_calls += from->repeated_calls;
    to->bytes += from->bytes;
    to->live_at_peak += from->live_at_peak;
    for (int bin = 0; bin < SIZE_BINS; bin++)
        to->size_bins[bin] += from->size_bins[bin];
    spread_join(&to->time, ranks, &from->time);
    to->other_threads_seconds += from->other_threads_seconds;
    to->busiest_thread += from->busiest_thread;
    to->mean_thread += from->mean_thread;
    to->most_threads = MAX(to->most_threads, from->most_threads);
}

uint32_t call_tables_file(struct call_tables *tables, const char *path)
{
    struct word_table *files = &tables->files;
    if (files->words.count < MOST_FILES || word_table_has(files, path))
        return word_table_add(files, path);
    AUTO_FREE char *pattern = path_without_numbers(path);
    bool has_room = files->words.count < 2UL * MOST_FILES || word_table_has(files, pattern);
    return word_table_add(files, has_room ? pattern : OTHER_FILES_NAME);
}

void call_tables_add_edge(struct call_tables *tables, struct call_edge edge)
{
    uint64_t key = hash_text(hash_text(edge.address, NULL) + edge.callee, NULL) + edge.group;
    uint32_t *number = map_at(&tables->edge_numbers, edge.site, key);
    (void)ARRAY_NUMBERED(tables->edges, number, edge.group, edge.site, edge.address, edge.callee);
}

void call_table_free(struct call_table *table)
{
    free(table->rows.items);
    map_free(&table->row_numbers);
}

void call_tables_free(struct call_tables *tables)
{
    TABLE_EACH (table, tables->by)
        call_table_free(table);
    word_table_free(&tables->files);
    path_tree_free(&tables->paths);
    free(tables->edges.items);
    map_free(&tables->edge_numbers);
}

/* The heap has no times, so its rows go by what they held. */
static int compare_weight(const void *left, const void *right)
{
    const struct call_row *a = *(const struct call_row *const *)left;
    const struct call_row *b = *(const struct call_row *const *)right;
    int order = COMPARE(b->time.sum, a->time.sum);
    order = order ? order : COMPARE(b->live_at_peak, a->live_at_peak);
    order = order ? order : COMPARE(b->bytes, a->bytes);
    return order ? order : COMPARE(a, b);
}

call_rows call_tables_select(const struct call_tables *tables, enum call_key key,
                             enum call_group group, bool regions)
{
    call_rows rows = {0};
    ARRAY_EACH (row, tables->by[key].rows)
        if (row->group == group && (row->most_threads > 0) == regions)
            *ARRAY_ADD(rows) = row;
    ARRAY_SORT(rows, compare_weight);
    return rows;
}
