#include "reports/model/call_tables.h"

#include "reports/model/file_groups.h"

/* About 50 MB for each table of rows and for the paths. */
enum { MOST_ROWS = 250000, MOST_PATH_STEPS = 500000, MOST_FILES = 20000 };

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

static uint32_t small_paths(struct call_tables *tables, struct catalog *catalog)
{
    tables->has_small_paths = true;
    return path_tree_extend(&tables->paths, 0,
                            catalog_bracket_row(catalog, SMALL_PATHS_NAME, GROUP_ETC));
}

struct call_row *call_tables_row(struct call_tables *tables, struct catalog *catalog,
                                 enum call_key key, const struct call_row *wanted)
{
    struct call_table *table = &tables->by[key];
    if (table->rows.count < MOST_ROWS ||
        map_get(&table->row_numbers, function_key(wanted), place_key(wanted)))
        return call_table_row_like(table, wanted);
    if (wanted->through) {
        tables->has_too_many_sites = true;
        return NULL;
    }
    return key == BY_PATH ? call_table_row(table, wanted->group, wanted->function,
                                           small_paths(tables, catalog))
                          : call_table_row_like(table, wanted);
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

uint32_t call_tables_path(struct call_tables *tables, struct catalog *catalog, uint32_t parent,
                          uint32_t function)
{
    if (tables->paths.steps.count < MOST_PATH_STEPS)
        return path_tree_extend(&tables->paths, parent, function);
    uint32_t known = path_tree_find(&tables->paths, parent, function);
    tables->has_too_many_sites |= !known;
    return known ? known : small_paths(tables, catalog);
}

void call_tables_add_edge(struct call_tables *tables, struct call_edge edge)
{
    uint64_t key = hash_text(hash_text(edge.address, NULL) + edge.callee, NULL) + edge.group;
    uint32_t *number = map_at(&tables->edge_numbers, edge.site, key);
    (void)ARRAY_NUMBERED(tables->edges, number, edge.group, edge.site, edge.address, edge.callee);
}

void call_tables_free(struct call_tables *tables)
{
    TABLE_EACH (table, tables->by) {
        free(table->rows.items);
        map_free(&table->row_numbers);
    }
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
