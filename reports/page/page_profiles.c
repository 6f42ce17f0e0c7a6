#include "reports/page/page_profiles.h"

#include <math.h>

#include "base/text.h"
#include "reports/analysis/measure.h"
#include "reports/page/page_paths.h"
#include "reports/page/page_ranks.h"

/* In numbers, each of about three bytes. The measures that have epochs share theirs. */
enum { ROOM_BY_EPOCH = 600000, ROOM_OF_WHOLE_RUN = 25000 };

/* An amount by epoch is good to this share of the whole. */
static const double RESOLUTION = 1e-6;
static const double LEAST_SOURCE_SHARE = 0.0005;

static int compare_sums(const void *left, const void *right)
{
    const struct breakdown_row *a = *(const struct breakdown_row *const *)left;
    const struct breakdown_row *b = *(const struct breakdown_row *const *)right;
    return fabs(a->sum) != fabs(b->sum) ? COMPARE(fabs(b->sum), fabs(a->sum)) : COMPARE(a, b);
}

/* With the largest row first. */
static struct page_measure page_measure_of(const struct model *model, uint32_t number)
{
    struct page_measure measure = {.model = model};
    ARRAY_EACH (row, model->breakdown.rows)
        if (row->measure == number) {
            *ARRAY_ADD(measure.rows) = row;
            measure.sum += row->kind == OF_FUNCTION ? fabs(row->sum) : 0;
        }
    ARRAY_SORT(measure.rows, compare_sums);
    double mean = measure.sum / (double)model->overview.ranks.count;
    measure.step = mean > 0 ? pow(10, floor(log10(RESOLUTION * mean))) : 1;
    return measure;
}

static json_t *groups_json(const struct page_measure *measure)
{
    const word_list *names = &measure->model->catalog.groups->names;
    AUTO_FREE struct series_sum *sums = xcalloc(names->count, sizeof *sums);
    ARRAY_EACH (row, measure->rows)
        if ((*row)->kind == OF_FUNCTION)
            series_add(&sums[model_function(measure->model, (*row)->subject)->group], measure,
                       *row);
    json_t *groups = json_array();
    for (size_t group = 0; group < names->count; group++)
        if (sums[group].sum != 0)
            json_array_append_new(groups, json_pack("[o o]", text_to_json(names->items[group]),
                                                    series_json(&sums[group], measure)));
    return groups;
}

static json_t *function_json(struct page_names *names, const struct breakdown_row *row,
                             json_t *series)
{
    return json_pack("[i o o]", page_function_number(names, row->subject), rounded_json(row->max),
                     series);
}

static json_t *line_json(const struct page_measure *measure, struct page_names *names,
                         const struct breakdown_row *row, json_t *series)
{
    const struct site *site = &measure->model->catalog.sites.items[row->subject];
    if (site->file && fabs(row->sum) >= LEAST_SOURCE_SHARE * measure->sum)
        page_want_line(names, site);
    return json_pack("[i i i o]", page_function_number(names, site->function),
                     site->file ? (int)page_file_number(names, site->file) : -1, site->line,
                     series);
}

/* As many of one kind as fit into `most` numbers, which are taken from `room`. */
static json_t *largest_rows(const struct page_measure *measure, struct page_names *names,
                            enum breakdown_kind kind, size_t most, size_t *room)
{
    json_t *list = json_array();
    size_t size = 0;
    ARRAY_EACH (row, measure->rows) {
        if ((*row)->kind != kind || size >= most)
            continue;
        json_t *series = row_series_json(*row, measure);
        size += json_array_size(series) + NUMBERS_OF_A_ROW;
        json_array_append_new(list, kind == OF_FUNCTION ? function_json(names, *row, series)
                                                        : line_json(measure, names, *row, series));
    }
    *room -= MIN(size, *room);
    return list;
}

static json_t *title_json(const struct model *model, const struct measure *measure)
{
    bool is_wall = strcmp(measure->name, TIME_MEASURE) == 0;
    bool is_of_main = is_wall || model->breakdown.is_of_main_thread;
    bool is_clock = is_wall || (!is_of_main && strcmp(measure->name, CPU_MEASURE) == 0);
    AUTO_FREE char *title =
        title_of_measure(model, is_clock ? NULL : measure, is_of_main ? CLOCK_WALL : CLOCK_CPU);
    return text_to_json(title);
}

static json_t *profile_json(const struct page_measure *measure, const struct measure *described,
                            struct page_names *names, size_t room)
{
    size_t quarter = room / 4;
    json_t *functions = largest_rows(measure, names, OF_FUNCTION, quarter, &room);
    json_t *lines = largest_rows(measure, names, OF_SITE, quarter, &room);
    json_t *paths = page_paths(measure, names, room);
    return json_pack("{so so ss sb sf so so so so so}", "metric", text_to_json(described->name),
                     "title", title_json(measure->model, described), "unit",
                     measure_unit_name(described->unit), "isOfWholeRun", described->is_of_whole_run,
                     "step", measure->step, "groups", groups_json(measure), "functions", functions,
                     "lines", lines, "paths", paths, "heat", page_heat_rows(measure, names));
}

/* The page opens on one of the two clocks or on the chosen metric, even if that is all zeros. */
static bool is_offered(const struct model *model, const struct measure *measure)
{
    bool is_of_others =
        model->breakdown.is_of_main_thread && !strcmp(measure->name, WAITING_MEASURE);
    return !measure->is_scalar && !is_of_others &&
           (measure->total.sum != 0 || measure == model_measure(model) ||
            strcmp(measure->name, CPU_MEASURE) == 0);
}

void write_page_profiles(struct json_writer *writer, const struct model *model)
{
    const measure_list *measures = &model->overview.measures;
    struct page_names names = {.model = model};
    size_t by_epoch = 0;
    ARRAY_EACH (described, *measures)
        by_epoch += is_offered(model, described) && !described->is_of_whole_run;
    json_writer_open(writer, "profiles", '[');
    ARRAY_EACH (described, *measures) {
        if (!is_offered(model, described))
            continue;
        struct page_measure measure = page_measure_of(model, described - measures->items);
        size_t room =
            described->is_of_whole_run ? ROOM_OF_WHOLE_RUN : ROOM_BY_EPOCH / MAX(by_epoch, 1);
        json_writer_put(writer, NULL, profile_json(&measure, described, &names, room));
        free(measure.rows.items);
    }
    json_writer_close(writer, ']');
    write_page_names(writer, &names);
}
