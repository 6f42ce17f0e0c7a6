#include "reports/merge/path_folding.h"

#include "reports/model/contexts.h"

/* The tables must have room to grow until the next time. */
enum { KEPT_STEPS = MOST_PATH_STEPS / 4, KEPT_ROWS = MOST_PATH_ROWS / 4, QUANTITIES = 4 };

struct weighed_row {
    const struct call_row *row;
    double weight; /* its greatest share of its group's calls, time, bytes or live bytes */
};

typedef ARRAY(struct weighed_row) weighed_rows;

struct new_paths {
    const struct path_tree *old;
    struct path_tree tree;
    uint32_t *numbers; /* in the new tree of each old path; 0 if it is not there */
};

static double quantity_of(const struct call_row *row, int quantity)
{
    const double values[QUANTITIES] = {row->calls, row->time.sum, row->bytes, row->live_at_peak};
    return values[quantity];
}

static int compare_weights(const void *left, const void *right)
{
    const struct weighed_row *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->row, b->row);
}

static weighed_rows weightiest_first(const struct call_table *table)
{
    double totals[CALL_GROUP_COUNT][QUANTITIES] = {{0}};
    ARRAY_EACH (row, table->rows)
        for (int quantity = 0; quantity < QUANTITIES; quantity++)
            totals[row->group][quantity] += quantity_of(row, quantity);
    weighed_rows rows = {0};
    ARRAY_EACH (row, table->rows) {
        double weight = 0;
        for (int quantity = 0; quantity < QUANTITIES; quantity++)
            if (totals[row->group][quantity] > 0)
                weight = MAX(weight, quantity_of(row, quantity) / totals[row->group][quantity]);
        *ARRAY_ADD(rows) = (struct weighed_row){row, weight};
    }
    ARRAY_SORT(rows, compare_weights);
    return rows;
}

/* Returns its new number. */
static uint32_t keep_path(struct new_paths *paths, uint32_t path)
{
    const struct path_step *steps = paths->old->steps.items;
    function_path missing = {0};
    for (uint32_t at = path; at && !paths->numbers[at]; at = steps[at - 1].parent)
        *ARRAY_ADD(missing) = at;
    while (missing.count) {
        uint32_t at = missing.items[--missing.count];
        paths->numbers[at] = path_tree_extend(&paths->tree, paths->numbers[steps[at - 1].parent],
                                              steps[at - 1].function);
    }
    free(missing.items);
    return paths->numbers[path];
}

static uint32_t nearest_kept(const struct new_paths *paths, uint32_t path)
{
    while (path && !paths->numbers[path])
        path = paths->old->steps.items[path - 1].parent;
    return paths->numbers[path];
}

static void fold_rows(struct model *model, struct new_paths *paths)
{
    struct call_table *old = &model->calls.by[BY_PATH], table = {0};
    uint32_t small = catalog_bracket_row(&model->catalog, SMALL_PATHS_NAME, GROUP_ETC);
    weighed_rows rows = weightiest_first(old);
    ARRAY_EACH (entry, rows) {
        struct call_row row = *entry->row;
        if (paths->tree.steps.count < KEPT_STEPS && table.rows.count < KEPT_ROWS) {
            row.place = keep_path(paths, row.place);
        } else {
            uint32_t above =
                table.rows.count < 2UL * KEPT_ROWS ? nearest_kept(paths, row.place) : 0;
            bool is_small = above && paths->tree.steps.items[above - 1].function == small;
            row.place = is_small ? above : path_tree_extend(&paths->tree, above, small);
            model->calls.has_small_paths = true;
        }
        call_row_join(call_table_row_like(&table, &row), &row, &model->overview.ranks);
    }
    free(rows.items);
    call_table_free(old);
    *old = table;
}

static void move_sites(struct call_tables *calls, struct new_paths *paths)
{
    struct call_table table = {0};
    ARRAY_EACH (row, calls->by[BY_SITE].rows) {
        row->through = keep_path(paths, row->through);
        *call_table_row_like(&table, row) = *row;
    }
    call_table_free(&calls->by[BY_SITE]);
    calls->by[BY_SITE] = table;
}

void fold_call_paths_if_due(struct model *model)
{
    struct call_tables *calls = &model->calls;
    if (calls->paths.steps.count < MOST_PATH_STEPS &&
        calls->by[BY_PATH].rows.count < MOST_PATH_ROWS)
        return;
    AUTO_FREE uint32_t *numbers = xcalloc(calls->paths.steps.count + 1, sizeof *numbers);
    struct new_paths paths = {.old = &calls->paths, .numbers = numbers};
    fold_rows(model, &paths);
    move_sites(calls, &paths);
    path_tree_free(&calls->paths);
    calls->paths = paths.tree;
    resolved_stacks_forget(model);
}
