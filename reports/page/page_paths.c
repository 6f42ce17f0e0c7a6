#include "reports/page/page_paths.h"

#include <math.h>

#include "reports/model/tree.h"

enum { MOST_PATHS = 10000, SMALL_PATHS = -1 };

/* A stray sample in the code that calls main must not push the whole graph down. It gets a box of
 * its own beside main. */
static const double STRAY_SHARE = 0.02;

struct path {
    double weight; /* with all below it, so never more than its parent's */
    double own_weight;
    bool is_start_code;
    bool is_kept;
    uint32_t place; /* 1 + its index among those kept, or that of its nearest caller; or 0 */
};

struct kept_path {
    uint32_t context;
    uint32_t parent; /* a place */
    bool has_folded;
    struct series_sum own;
    struct series_sum folded;
};

static bool is_of_path(const struct breakdown_row *row)
{
    return row->kind == OF_CONTEXT || row->kind == OF_PATHS_BELOW;
}

static struct path *weigh_paths(const struct page_measure *measure)
{
    const struct model *model = measure->model;
    struct path *paths = xcalloc(model->contexts.count, sizeof *paths);
    ARRAY_EACH (row, measure->rows)
        if (is_of_path(*row)) {
            paths[(*row)->subject].weight += fabs((*row)->sum);
            paths[(*row)->subject].own_weight += fabs((*row)->sum);
        }
    for (uint32_t number = model->contexts.count; --number;)
        paths[model->contexts.items[number].parent].weight += paths[number].weight;
    paths[0].is_start_code = true;
    for (uint32_t number = 1; number < model->contexts.count; number++)
        paths[number].is_start_code =
            paths[model->contexts.items[number].parent].is_start_code &&
            paths[number].own_weight <= STRAY_SHARE * paths[number].weight &&
            context_may_be_start_code(model, number);
    return paths;
}

/* Of equal ones, a parent comes first. */
static int compare_weights(const void *left, const void *right, void *context)
{
    const struct path *paths = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return paths[a].weight != paths[b].weight ? COMPARE(paths[b].weight, paths[a].weight)
                                              : COMPARE(a, b);
}

/* Item 0 of the result stands for the root. */
static struct kept_path *sum_kept(const struct page_measure *measure, struct path *paths,
                                  size_t count)
{
    const struct model *model = measure->model;
    struct kept_path *kept = xcalloc(count + 1, sizeof *kept);
    for (uint32_t number = 1, places = 0; number < model->contexts.count; number++) {
        const struct path *parent = &paths[model->contexts.items[number].parent];
        uint32_t above = parent->is_start_code ? 0 : parent->place;
        paths[number].place = paths[number].is_kept ? ++places : above;
        if (paths[number].is_kept) {
            kept[places].context = number;
            kept[places].parent = above;
        }
    }
    ARRAY_EACH (entry, measure->rows) {
        const struct breakdown_row *row = *entry;
        if (!is_of_path(row))
            continue;
        struct kept_path *path = &kept[paths[row->subject].place];
        bool is_own =
            paths[row->subject].is_kept &&
            (row->kind == OF_CONTEXT || model->contexts.items[row->subject].is_small_paths);
        path->has_folded |= !is_own;
        series_add(is_own ? &path->own : &path->folded, measure, row);
    }
    return kept;
}

/* Returns about how many numbers' room it takes. */
static size_t add_row(json_t *rows, uint32_t parent, json_int_t function, json_t *series)
{
    json_array_append_new(rows, json_pack("[I I o]", (json_int_t)parent - 1, function, series));
    return json_array_size(series) + NUMBERS_OF_A_ROW;
}

/* Functions have the catalog's numbers so far. */
static size_t add_rows(json_t *rows, const struct page_measure *measure, struct path *paths,
                       size_t count)
{
    AUTO_FREE struct kept_path *kept = sum_kept(measure, paths, count);
    size_t size = 0;
    for (size_t place = 1; place <= count; place++)
        size += add_row(rows, kept[place].parent,
                        measure->model->contexts.items[kept[place].context].function,
                        series_json(&kept[place].own, measure));
    for (size_t place = 0; place <= count; place++)
        if (kept[place].has_folded)
            size += add_row(rows, place, SMALL_PATHS, series_json(&kept[place].folded, measure));
    return size;
}

static void number_functions(json_t *rows, struct page_names *names)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *function = json_array_get(json_array_get(rows, i), 1);
        if (json_integer_value(function) != SMALL_PATHS)
            json_integer_set(function, page_function_number(names, json_integer_value(function)));
    }
}

json_t *page_paths(const struct page_measure *measure, struct page_names *names, size_t room)
{
    AUTO_FREE struct path *paths = weigh_paths(measure);
    ARRAY(uint32_t) heaviest = {0};
    for (uint32_t number = 1; number < measure->model->contexts.count; number++)
        if ((paths[number].is_start_code ? paths[number].own_weight : paths[number].weight) > 0)
            *ARRAY_ADD(heaviest) = number;
    if (heaviest.count)
        qsort_r(heaviest.items, heaviest.count, sizeof *heaviest.items, compare_weights, paths);
    json_t *rows = json_array();
    for (size_t count = MIN(heaviest.count, MOST_PATHS);;) {
        for (size_t i = 0; i < heaviest.count; i++)
            paths[heaviest.items[i]].is_kept = i < count;
        size_t size = add_rows(rows, measure, paths, count);
        if (size <= room || !count)
            break;
        json_array_clear(rows);
        count = count * room / size * 9 / 10;
    }
    free(heaviest.items);
    number_functions(rows, names);
    return rows;
}
