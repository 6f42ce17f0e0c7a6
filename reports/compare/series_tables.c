#include "reports/compare/series_tables.h"

#include <math.h>

#include "reports/analysis/efficiency_columns.h"
#include "reports/compare/change_columns.h"
#include "reports/compare/part_tables.h"
#include "reports/compare/wording.h"
#include "symbolize/demangle.h"

static const double LEAST_SHOWN_LOSS = 0.02; /* of the largest one */
static const double LEAST_PRINTED_SECONDS = 0.0005;

enum { USUAL_TREND_FUNCTIONS = 4 };

/* NULL unless it `exists`. */
static struct table *add_object(table_list *tables, const char *key, bool exists)
{
    struct table *table = table_new(tables, key, NULL, 1);
    table->is_listed = table->is_for_programs = table->is_record = true;
    if (!exists)
        table->absence = formatted("this comparison has no %s", key);
    return exists ? table : NULL;
}

static struct table *add_points(table_list *tables, const char *key, const char *title,
                                const struct quantity *quantity)
{
    struct table *table = table_new(tables, key, title, 1);
    table->is_listed = true;
    TABLE_COLUMN(table, .key = "label", .is_identity = true);
    TABLE_COLUMN(table, .key = "runs", .kind = COLUMN_INTEGER);
    TABLE_COLUMN(table, .key = "cores", .kind = COLUMN_RATIO);
    add_change_columns(table, quantity);
    return table;
}

static void add_point(struct table *table, const struct point *point)
{
    table_add_row(table, xstrdup(point->side->label));
    table_put_text(table, point->side->label);
    table_put_number(table, (double)point->side->runs.count);
    table_put_number(table, side_cores(point->side));
    put_change(table, &point->whole);
}

static void add_trend_points(table_list *tables, const struct comparison *comparison,
                             size_t functions)
{
    const struct trend *trend = &comparison->trend;
    const struct quantity *quantity = &comparison->whole->first->quantity;
    const char *key = comparison->request.trend_key ? comparison->request.trend_key : "Run";
    AUTO_FREE char *title = concat("Trend by ", key, NULL);
    struct table *table = add_points(tables, "trend.points", title, quantity);
    table->caption = is_wall_time(quantity) ? xstrdup("In seconds; each change is from the first")
                                            : formatted("The %s%s; each change is from the first",
                                                        quantity->label, unit_words(quantity));
    table->label_heading = xstrdup(key);
    table->is_for_programs = comparison->request.scaling != SCALING_NONE;
    TABLE_COLUMN(table, .heading = "Runs", .kind = COLUMN_COUNT);
    table_add_column(table,
                     quantity_column(quantity, NULL, is_wall_time(quantity) ? "Wall" : "Total"));
    add_verdict_columns(table);
    for (size_t i = 0; i < functions; i++) {
        AUTO_FREE char *name = shorten_name(trend->functions.items[i].name);
        table_add_column(table, quantity_column(quantity, NULL, name));
    }
    for (size_t at = 0; at < trend->points.count; at++) {
        const struct point *point = &trend->points.items[at];
        add_point(table, point);
        table_put_number(table, (double)point->side->runs.count);
        table_put_number(table, point->whole.now);
        if (at) {
            put_verdict(table, &point->whole, quantity);
        } else {
            table_put_text(table, NULL);
            table_put_text(table, NULL);
        }
        for (size_t i = 0; i < functions; i++)
            table_put_number(table, trend->functions.items[i].amounts[at]);
    }
}

void add_trend_tables(table_list *tables, const struct comparison *comparison,
                      const struct report_settings *settings)
{
    const struct trend *trend = &comparison->trend;
    struct table *table = add_object(tables, "trend", trend->points.count);
    if (!table)
        return;
    TABLE_COLUMN(table, .key = "key");
    table_add_row(table, NULL);
    table_put_text(table, comparison->request.trend_key);
    add_trend_points(tables, comparison,
                     settings->shows_all_rows ? trend->functions.count
                                              : MIN(trend->functions.count, USUAL_TREND_FUNCTIONS));
    table = table_new(tables, "trend.functions", NULL, 1);
    table->is_listed = table->is_for_programs = true;
    TABLE_COLUMN(table, .key = "name", .is_identity = true);
    TABLE_COLUMN(table, .key = "seconds", .kind = COLUMN_NESTED);
    ARRAY_EACH (function, trend->functions) {
        json_t *amounts = json_array();
        for (size_t at = 0; at < trend->points.count; at++)
            json_array_append_new(amounts, json_real(function->amounts[at]));
        table_add_row(table, NULL);
        table_put_text(table, function->name);
        table_put_nested(table, amounts);
    }
}

/* The mean over its repeats. */
static struct efficiency side_efficiency(const struct side *side)
{
    struct efficiency mean = {0};
    ARRAY_EACH (run, side->runs)
        TABLE_EACH (factor, efficiency_factors)
            *factor_in(&mean, factor) +=
                *factor_in(&(*run)->efficiency, factor) / (double)side->runs.count;
    return mean;
}

static void add_efficiencies(table_list *tables, const struct scaling *scaling)
{
    struct table *table = table_new(tables, NULL, "Efficiency of Each Run", 1);
    table->caption = xstrdup("Shares of 1, as the POP centre defines them");
    table->label_heading = xstrdup("Run");
    TABLE_COLUMN(table, .heading = "Cores", .kind = COLUMN_COUNT);
    add_efficiency_columns(table, false, true);
    bool lacks_some = false;
    ARRAY_EACH (point, scaling->points) {
        struct efficiency efficiency = side_efficiency(point->side);
        lacks_some |= isnan(efficiency.parallel);
        table_add_row(table, xstrdup(point->side->label));
        table_put_number(table, side_cores(point->side));
        put_efficiency(table, efficiency);
    }
    if (lacks_some)
        table_add_note(table, "One rank without MPI or OpenMP has none, nor has a report that an "
                              "older prun saved.");
}

void add_scaling_points(table_list *tables, const struct comparison *comparison)
{
    struct table *table = add_points(tables, "scaling.points", "Scaling", &wall_time);
    table->caption = xstrdup("Cores are busy threads, summed over ranks");
    table->label_heading = xstrdup("Run");
    TABLE_COLUMN(table, .key = "efficiency", .kind = COLUMN_RATIO);
    TABLE_COLUMN(table, .heading = "Cores", .kind = COLUMN_COUNT);
    table_add_column(table, quantity_column(&wall_time, NULL, "Wall"));
    table_add_column(table, quantity_column(&wall_time, NULL, "Ideal"));
    TABLE_COLUMN(table, .heading = "Efficiency", .kind = COLUMN_PERCENT);
    add_efficiency_columns(table, true, false);
    ARRAY_EACH (point, comparison->scaling.points) {
        add_point(table, point);
        table_put_number(table, point->efficiency);
        table_put_number(table, side_cores(point->side));
        table_put_number(table, point->whole.now);
        table_put_number(table, point->whole.now - point->whole.difference);
        table_put_number(table, 100 * point->efficiency);
        put_efficiency(table, side_efficiency(point->side));
    }
    add_efficiencies(tables, &comparison->scaling);
}

struct losses {
    const struct scaling *scaling;
    const struct list_change *list;
    size_t part_columns;
    bool shows_all;
};

static void put_loss(struct table *table, const struct losses *losses, double seconds)
{
    double whole = losses->scaling->loss;
    table_put_number(table, seconds);
    table_put_number(table, whole > 0 ? 100 * seconds / whole : NAN);
}

/* A row for people only, so that the rows that they see add up. */
static void add_summed_loss(struct table *table, const struct losses *losses, int level,
                            char *label, double seconds)
{
    struct row *row = table_add_row(table, label);
    row->level = level;
    row->is_remark = true;
    for (size_t i = 0; i < losses->part_columns; i++)
        table_put_absent(table);
    put_loss(table, losses, seconds);
}

static void fill_losses(struct table *table, const void *context)
{
    const struct losses *losses = context;
    const struct scaling *scaling = losses->scaling;
    part_changes sorted = list_change_sorted(losses->list, LARGEST_LOSS_FIRST);
    word_list labels = part_labels(losses->list);
    double largest = fabs(scaling->loss), hidden_loss = 0;
    size_t hidden = 0;
    ARRAY_EACH (part, sorted)
        largest = MAX(largest, (*part)->is_startup ? 0 : fabs((*part)->change.difference));
    add_summed_loss(table, losses, 0, xstrdup("Total"), scaling->loss);
    ARRAY_EACH (part, sorted) {
        const struct change *change = &(*part)->change;
        if ((*part)->is_startup || (change->base == 0 && change->now == 0))
            continue;
        bool is_hidden =
            !losses->shows_all && fabs(change->difference) < LEAST_SHOWN_LOSS * largest;
        hidden += is_hidden;
        hidden_loss += is_hidden ? change->difference : 0;
        table_add_row(table, path_label(losses->list, &labels, *part))->is_hidden = is_hidden;
        put_part(table, losses->list, *part, labels.items[*part - losses->list->parts.items]);
        put_loss(table, losses, change->difference);
        table_put_number(table, change->high - change->difference);
        table_put_number(table, change->now - change->difference);
        table_put_number(table, change->now);
    }
    if (hidden)
        add_summed_loss(
            table, losses, 1,
            formatted("[%zu small row%s; -T shows all]", hidden, plural((double)hidden)),
            hidden_loss);
    add_summed_loss(table, losses, 1, xstrdup("[start-up and shut-down]"), scaling->startup_loss);
    if (fabs(scaling->early_end_loss) >= LEAST_PRINTED_SECONDS)
        add_summed_loss(table, losses, 1, xstrdup("[ranks that end before the last]"),
                        scaling->early_end_loss);
    word_list_free(&labels);
    free(sorted.items);
}

void add_losses(table_list *tables, const struct comparison *comparison, const char *key,
                const struct report_settings *settings)
{
    const struct list_change *list = matching_list(&comparison->scaling.last, key, TIME_MEASURE);
    AUTO_FREE char *own_key = concat("scaling.", key, NULL);
    AUTO_FREE char *title = formatted(
        "Time Lost against Ideal %s Scaling, by %s",
        comparison->request.scaling == SCALING_WEAK ? "Weak" : "Strong", usual_list_heading(key));
    struct table *table = table_new(tables, own_key, title, 1);
    table->caption = xstrdup("In seconds of the largest run; mean over ranks");
    table->label_heading = xstrdup(usual_list_heading(key));
    table->is_listed = true;
    table->is_for_programs = !list;
    if (!list)
        return;
    add_part_columns(table, list->subject);
    struct losses losses = {&comparison->scaling, list, table->columns.count,
                            settings->shows_all_rows};
    table_add_column(table, difference_column(&wall_time, NULL, "Lost"));
    TABLE_COLUMN(table, .heading = "Lost%", .kind = COLUMN_PERCENT);
    table_add_column(table, quantity_column(&wall_time, NULL, "+/-"));
    table_add_column(table, quantity_column(&wall_time, NULL, "Ideal"));
    table_add_column(table, quantity_column(&wall_time, NULL, "Actual"));
    table_defer(table, fill_losses, &losses, sizeof losses);
}

void add_scaling_tables(table_list *tables, const struct comparison *comparison,
                        const struct report_settings *settings)
{
    const struct scaling *scaling = &comparison->scaling;
    struct table *table = add_object(tables, "scaling", scaling->points.count);
    if (!table)
        return;
    TABLE_COLUMN(table, .key = "kind");
    TABLE_COLUMN(table, .key = "ideal_factor", .kind = COLUMN_RATIO);
    TABLE_COLUMN(table, .key = "loss", .kind = COLUMN_SECONDS);
    TABLE_COLUMN(table, .key = "startup_loss", .kind = COLUMN_SECONDS);
    TABLE_COLUMN(table, .key = "early_end_loss", .kind = COLUMN_SECONDS);
    table_add_row(table, NULL);
    table_put_text(table, comparison->request.scaling == SCALING_STRONG ? "strong" : "weak");
    table_put_number(table, scaling->last.base_factor);
    table_put_number(table, scaling->loss);
    table_put_number(table, scaling->startup_loss);
    table_put_number(table, scaling->early_end_loss);
    add_scaling_points(tables, comparison);
    add_losses(tables, comparison, FUNCTIONS_KEY, settings);
    add_losses(tables, comparison, PATHS_KEY, settings);
}
