#include "reports/compare/summary_views.h"

#include <math.h>

#include "base/map.h"
#include "base/text.h"

struct compared_column {
    const struct column *column;
    struct part_list *list;
    size_t rows_without; /* of a saved report, that lack its key */
    double sum_of_roots;
    double total; /* the total row's; or NAN */
};

struct view_reader {
    struct run_summary *summary;
    const struct table *shape;
    ARRAY(struct compared_column) columns;
    ARRAY(uint32_t) part_numbers; /* by the records' numbers; the same in every column's list */
    struct map first_lines;       /* of the run's functions, by name and place */
};

const char *view_usual_list(const struct view *view)
{
    return view->analyse == analyse_profile          ? FUNCTIONS_KEY
           : view->analyse == analyse_calltree       ? PATHS_KEY
           : view->analyse == analyse_runtime_report ? REGIONS_KEY
           : view->analyse == analyse_metrics        ? TOTALS_KEY
                                                     : NULL;
}

static json_t *stable_name_json(const char *name)
{
    AUTO_FREE char *stable = stable_function_name(name);
    return text_to_json(stable);
}

static json_t *stable_names_json(const json_t *names)
{
    json_t *stable = json_deep_copy(names);
    for (size_t i = 0; i < json_array_size(names); i++)
        if (json_is_string(json_array_get(names, i)))
            json_array_set_new(stable, i,
                               stable_name_json(json_string_value(json_array_get(names, i))));
    return stable;
}

static json_t *identity_value(const struct record *record, const struct column *column)
{
    if (column->kind == COLUMN_NESTED)
        return stable_names_json(record_nested(record, column->key));
    if (column->kind == COLUMN_FLAG)
        return json_boolean(record_flag(record, column->key));
    if (column->kind != COLUMN_NAME) {
        double number = record_number(record, column->key);
        return fabs(number) < 1e15 ? json_integer((json_int_t)number) : json_null();
    }
    return stable_name_json(record_text(record, column->key));
}

/* Such as "malloc, caller main", "rank 3" or "main > solve". */
static char *add_words(char *label, const char *key, const json_t *value)
{
    if (*label || json_is_integer(value))
        label = reconcat(label, label, *label ? ", " : "", key, " ", NULL);
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *name = json_string_value(json_array_get(value, i));
        label = reconcat(label, label, i ? " > " : "", name ? name : "?", NULL);
    }
    AUTO_FREE char *other = json_is_array(value) || json_is_string(value)
                                ? NULL
                                : json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    return reconcat(label, label, other ? other : json_string_value(value), NULL);
}

/* The view's own label will not do for a rank or a thread, of which it says what changes. */
static char *label_of(const struct record *record, json_t *identity, const struct run_part *part)
{
    char *label = xstrdup("");
    bool has_number = false;
    const char *key;
    json_t *value;
    json_object_foreach (identity, key, value) {
        label = add_words(label, key, value);
        has_number |= json_is_integer(value);
    }
    if (record->row && record->row->label && !has_number && !json_object_get(identity, "program"))
        return reconcat(label, record->row->label, NULL);
    AUTO_FREE char *line = part->place ? formatted(" (%s:%u)", part->place, part->line) : NULL;
    return reconcat(label, *label ? label : "others", line, NULL);
}

/* The identity cells that have a value, as an object. A file and a line go to `part` instead, since
 * code moves. */
static json_t *read_identity(struct view_reader *reader, const struct record *record,
                             struct run_part *part)
{
    json_t *identity = json_object();
    if (reader->shape->part)
        json_object_set_new(identity, "program", text_to_json(reader->shape->part));
    ARRAY_EACH (column, reader->shape->columns) {
        if (!column->is_identity)
            continue;
        reader->summary->has_older_lists |= !record_knows(record, column->key);
        bool is_empty = column->kind == COLUMN_NESTED &&
                        json_is_array(record_nested(record, column->key)) &&
                        !json_array_size(record_nested(record, column->key));
        if (is_empty || !record_has(record, column->key))
            continue;
        if (strcmp(column->key, "file") == 0)
            part->place = file_name(record_text(record, "file"));
        else if (strcmp(column->key, "line") == 0)
            part->line = (uint32_t)fmin(fmax(record_number(record, "line"), 0), UINT32_MAX);
        else
            json_object_set_new(identity, column->key, identity_value(record, column));
    }
    return identity;
}

static uint32_t *first_line_of(struct view_reader *reader, const char *function, const char *place)
{
    return map_at(&reader->first_lines, 0, hash_text(hash_text(0, function), place));
}

static void find_first_lines(struct view_reader *reader)
{
    ARRAY_EACH (list, reader->summary->lists)
        if (strcmp((*list)->subject.key, FUNCTIONS_KEY) == 0)
            ARRAY_EACH (function, (*list)->parts) {
                uint32_t *line = first_line_of(reader, function->name, function->place);
                *line = *line ? MIN(*line, function->line) : function->line;
            }
}

/* Of the last function that the identity names in the part's file. */
static uint32_t first_line_in(struct view_reader *reader, json_t *identity, const char *place)
{
    uint32_t first_line = 0;
    const char *key;
    const json_t *value;
    json_object_foreach (identity, key, value) {
        uint32_t line = *first_line_of(reader, json_string_value(value), place);
        first_line = line ? line : first_line;
    }
    return first_line;
}

/* The mean over ranks; NAN if it was not measured. */
static double amount_of(const struct view_reader *reader, const struct record *record,
                        struct compared_column *compared)
{
    const struct column *column = compared->column;
    if (record->row && record->table == reader->shape) {
        const struct cell *cell = &record->row->cells[column - reader->shape->columns.items];
        return cell->state == CELL_KNOWN ? cell_mean(record->table, column, cell) : NAN;
    }
    struct record cells = record_group(record, column->group);
    compared->rows_without += !record_knows(&cells, column->key);
    if (!record_has(&cells, column->key))
        return NAN;
    return column->kind == COLUMN_SPREAD ? record_spread(&cells, column->key, SPREAD_MEAN)
                                         : record_number(&cells, column->key) /
                                               (column->is_summed ? reader->summary->ranks : 1);
}

static void read_row(const struct record *record, void *context)
{
    struct view_reader *reader = context;
    bool is_total = record->row && record->row->level == 0;
    while (reader->part_numbers.count <= record->number)
        *ARRAY_ADD(reader->part_numbers) = 0;
    struct run_part part = {
        .parent = record->parent ? reader->part_numbers.items[record->parent - 1] : 0};
    json_auto_t *identity = read_identity(reader, record, &part);
    AUTO_FREE char *name = json_dumps(identity, JSON_COMPACT);
    AUTO_FREE char *label = label_of(record, identity, &part);
    part.name = name;
    part.label = label;
    part.first_line = part.line ? first_line_in(reader, identity, part.place) : 0;
    ARRAY_EACH (compared, reader->columns) {
        double amount = amount_of(reader, record, compared);
        if (is_total) {
            compared->total = amount;
            continue;
        }
        part.state = isnan(amount) ? PART_NOT_MEASURED : PART_MEASURED;
        part.is_sampled_line = part.line && compared->column->is_sampled;
        part.amount = isnan(amount) ? 0 : amount;
        compared->sum_of_roots += part.parent ? 0 : part.amount;
        reader->part_numbers.items[record->number] =
            run_summary_add_part(reader->summary, compared->list, part);
    }
}

static enum measure_unit unit_of(const struct column *column)
{
    const char *unit = column->unit ? column->unit : "";
    return strcmp(unit, UNIT_SECONDS) == 0 ? MEASURED_IN_SECONDS
           : strcmp(unit, UNIT_BYTES) == 0 ? MEASURED_IN_BYTES
                                           : MEASURED_IN_COUNTS;
}

/* What one sample adds to an amount of the column. */
static double sample_weight_of(const struct view_reader *reader, const struct column *column)
{
    const struct run_summary *summary = reader->summary;
    const struct run_total *total = unit_of(column) == MEASURED_IN_SECONDS ? summary->totals.items
                                    : column->unit ? run_summary_total(summary, column->unit)
                                                   : NULL;
    /* A total's weight is in a mean over all ranks, which such a column is not. */
    bool is_plain = column->kind != COLUMN_SPREAD && !column->is_summed && !column->is_mean;
    return column->is_sampled && total ? total->sample_weight * (is_plain ? summary->ranks : 1) : 0;
}

/* The first clause says what is measured. Later ones are about one run, or about its columns. */
static char *caption_of(const struct table *shape)
{
    if (!shape->caption)
        return NULL;
    char *caption = xstrndup(shape->caption, strcspn(shape->caption, ";"));
    return reconcat(caption, caption,
                    strstr(shape->caption, "; mean over") ? "; mean over ranks" : "", NULL);
}

static const char *label_heading_of(const struct table *shape)
{
    ARRAY_EACH (column, shape->columns)
        if (column->is_identity && column->kind == COLUMN_INTEGER &&
            strcmp(column->key, "line") != 0)
            return NULL; /* see label_of() */
    return shape->label_heading;
}

/* A column does not say which clock it is on. A sampled one follows the functions', unless its key
 * says otherwise. */
static bool holds_core_waits(const struct view_reader *reader, const struct column *column)
{
    bool is_wall_time =
        !column->is_sampled || run_summary_list(reader->summary, FUNCTIONS_KEY, TIME_MEASURE);
    return unit_of(column) == MEASURED_IN_SECONDS && is_wall_time &&
           !starts_with(column->key, CPU_MEASURE);
}

static void add_column(struct view_reader *reader, const struct view *view,
                       const struct column *column)
{
    const struct table *shape = reader->shape;
    AUTO_FREE char *name =
        column->group ? concat(column->group, ".", column->key, NULL) : xstrdup(column->key);
    AUTO_FREE char *label = xstrdup(column->heading ? column->heading : name);
    for (char *at = label; (at = strchr(at, '\n'));)
        *at = ' ';
    AUTO_FREE char *caption = caption_of(shape);
    enum measure_unit unit = unit_of(column);
    struct list_subject subject = {
        shape->key,
        {name, label, unit, .is_exact = !column->is_sampled && repeats_exactly(name, unit)},
        view->name,
        shape->title,
        caption,
        label_heading_of(shape),
        shape->is_tree,
        .has_core_waits = holds_core_waits(reader, column)};
    /* Each program of a run has a table of its own, and all go into one list. */
    struct part_list *list = run_summary_list(reader->summary, shape->key, name);
    list = list ? list : run_summary_add_list(reader->summary, subject);
    list->sample_weight = sample_weight_of(reader, column);
    *ARRAY_ADD(reader->columns) = (struct compared_column){column, list, .total = NAN};
}

/* The amounts that people see, or else those that programs get. */
static void choose_columns(struct view_reader *reader, const struct view *view)
{
    const struct table *shape = reader->shape;
    bool has_identity = false;
    ARRAY_EACH (column, shape->columns)
        has_identity |= column->is_identity;
    for (int takes_all = 0; has_identity && takes_all <= shape->is_listed && !reader->columns.count;
         takes_all++)
        ARRAY_EACH (column, shape->columns)
            if (column->key && column_is_amount(column) && (takes_all || column->heading))
                add_column(reader, view, column);
    if (reader->columns.count)
        find_first_lines(reader);
}

/* A list of an older report can lack a column. In a part of its rows only, that is damage. */
static void finish_lists(struct view_reader *reader, struct report_source *source)
{
    ARRAY_EACH (compared, reader->columns) {
        struct part_list *list = compared->list;
        list->whole += isnan(compared->total) ? compared->sum_of_roots : compared->total;
        if (compared->rows_without && compared->rows_without < list->parts.count)
            record_reject(&(struct record){source, list->subject.key, .index = SIZE_MAX},
                          list->subject.quantity.name, "a number in every row");
        if (compared->rows_without)
            run_summary_remove_list(reader->summary, list);
    }
    free(reader->columns.items);
    free(reader->part_numbers.items);
    map_free(&reader->first_lines);
}

void summary_read_view(struct run_summary *summary, struct report_source *source,
                       const struct view *view, const table_list *tables)
{
    ARRAY_EACH (table, *tables) {
        struct view_reader reader = {summary, .shape = *table};
        if ((*table)->key && !(*table)->is_for_programs && !(*table)->absence)
            choose_columns(&reader, view);
        if (reader.columns.count)
            source_each_row(source, *table, read_row, &reader);
        finish_lists(&reader, source);
    }
}

void summary_read_view_lists(struct run_summary *summary, struct report_source *source,
                             const struct view *view, const table_list *shapes)
{
    /* The lists that people see too are enough, where there are any. */
    bool has_titles = false;
    ARRAY_EACH (shape, *shapes)
        has_titles |= (*shape)->is_listed && (*shape)->title;
    ARRAY_EACH (shape, *shapes) {
        struct view_reader reader = {summary, .shape = *shape};
        const char *key = (*shape)->key;
        if ((*shape)->is_listed && ((*shape)->title || !has_titles) && source_has(source, key) &&
            strcmp(key, FUNCTIONS_KEY) != 0)
            choose_columns(&reader, view);
        if (reader.columns.count)
            source_each(source, key, read_row, &reader);
        finish_lists(&reader, source);
    }
}
