/* What is said of all sides together: their trend, and their scaling. */
#include "base/text.h"
#include "reports/compare/parts.h"
#include "reports/model/overview.h"

enum { TREND_FUNCTIONS = 8 };

static const double LEAST_TREND_SHARE = 0.02;

double side_cores(const struct side *side)
{
    const json_t *run = side_run(side);
    double busy = fact_number(run, "busy_threads"),
           threads = fact_number(json_object_get(run, "threads"), "max");
    return busy > 0 ? busy : MAX(fact_number(run, "ranks"), 1) * MAX(threads, 1);
}

static json_t *point_json(const struct side *side, const struct change *whole)
{
    json_t *item = json_pack("{so sI sf}", "label", text_to_json(side->label), "runs",
                             (json_int_t)json_array_size(side->reports), "cores", side_cores(side));
    json_object_update_new(item, change_json(whole));
    return item;
}

/* Takes the name with the greatest time out of `series`, which has a list of times for each. */
static json_t *take_largest(json_t *series, double least)
{
    const char *name, *top = NULL;
    json_t *times, *time;
    double most = least;
    size_t index;
    json_object_foreach (series, name, times)
        json_array_foreach (times, index, time)
            if (json_number_value(time) > most) {
                most = json_number_value(time);
                top = name;
            }
    json_t *item =
        top ? json_pack("{ss sO}", "name", top, "seconds", json_object_get(series, top)) : NULL;
    if (top)
        json_object_del(series, json_string_value(json_object_get(item, "name")));
    return item;
}

json_t *trend_json(const struct comparison *comparison)
{
    json_t *points = json_array(), *functions = json_array();
    json_auto_t *series = json_object();
    double longest = 0;
    ARRAY_EACH (side, comparison->sides) {
        struct matching matching = matching_of(comparison->sides.items, side, 1);
        json_array_append_new(points, point_json(side, &matching.whole));
        longest = MAX(longest, matching.whole.now);
        ARRAY_EACH (part, matching.of[PART_FUNCTION].list) {
            if (!json_object_get(series, part->name))
                json_object_set_new(series, part->name, json_array());
            json_t *times = json_object_get(series, part->name);
            while (times && json_array_size(times) < comparison->sides.count)
                json_array_append_new(times, json_real(0));
            json_array_set_new(times, side - comparison->sides.items, json_real(part->change.now));
        }
        matching_free(&matching);
    }
    for (json_t *item; json_array_size(functions) < TREND_FUNCTIONS &&
                       (item = take_largest(series, LEAST_TREND_SHARE * longest));)
        json_array_append_new(functions, item);
    return json_pack("{so so so}", "key", text_to_json(comparison->request.trend_key), "points",
                     points, "functions", functions);
}

static struct matching against_ideal(const struct comparison *comparison, const struct side *side)
{
    const struct side *base = comparison->sides.items;
    return matching_of(
        base, side,
        comparison->request.scaling == SCALING_STRONG ? side_cores(base) / side_cores(side) : 1);
}

/* Leaves out the start-up rows. Returns their loss, and that of all rows in `sum`. */
static json_t *losses_json(const struct matching *matching, enum part_kind kind, double *startup,
                           double *sum)
{
    json_auto_t *all = parts_json(matching, kind, true);
    json_t *list = json_array(), *item;
    size_t index;
    json_array_foreach (all, index, item) {
        *sum += fact_number(item, "change");
        if (json_is_true(json_object_get(item, "startup")))
            *startup += fact_number(item, "change");
        else if (fact_number(item, "base") != 0 || fact_number(item, "new") != 0)
            json_array_append(list, item);
    }
    return list;
}

json_t *scaling_json(const struct comparison *comparison)
{
    json_t *points = json_array();
    ARRAY_EACH (side, comparison->sides) {
        struct matching matching = against_ideal(comparison, side);
        json_t *point = point_json(side, &matching.whole);
        json_object_set_new(
            point, "efficiency",
            json_real(matching.base_factor * matching.whole.base / MAX(matching.whole.now, 1e-9)));
        json_array_append_new(points, point);
        matching_free(&matching);
    }
    struct matching matching =
        against_ideal(comparison, &comparison->sides.items[comparison->sides.count - 1]);
    double startup = 0, sum = 0, unused = 0;
    json_t *functions = losses_json(&matching, PART_FUNCTION, &startup, &sum);
    json_t *scaling = json_pack("{ss so sf sf sf sf so so}", "kind",
                                comparison->request.scaling == SCALING_STRONG ? "strong" : "weak",
                                "points", points, "ideal_factor", matching.base_factor, "loss",
                                matching.whole.seconds, "startup_loss", startup, "early_end_loss",
                                matching.whole.seconds - sum, "functions", functions, "paths",
                                losses_json(&matching, PART_PATH, &unused, &unused));
    matching_free(&matching);
    return scaling;
}
