#include "reports/compare/comparison.h"

#include "base/text.h"
#include "reports/compare/parts.h"
#include "reports/model/facts_text.h"
#include "reports/render/json_values.h"

static void free_sides(struct comparison *comparison)
{
    ARRAY_EACH (side, comparison->sides) {
        free(side->label);
        json_decref(side->reports);
    }
    free(comparison->sides.items);
}

static const char *meta_value(const json_t *report, const char *wanted)
{
    const char *key;
    const json_t *value;
    json_object_foreach (json_object_get(json_object_get(report, "run"), "meta"), key, value)
        if (strcasecmp(key, wanted) == 0 && json_is_string(value))
            return json_string_value(value);
    return NULL;
}

static int compare_labels(const void *left, const void *right)
{
    return COMPARE(strtod(((const struct side *)left)->label, NULL),
                   strtod(((const struct side *)right)->label, NULL));
}

/* Runs with one value are repeats. Numbers are put in order; other values stay as they came. */
static struct error *group_by_meta(struct comparison *comparison)
{
    struct comparison grouped = {0};
    struct word_table values = {0};
    struct error *error = NULL;
    char *rest;
    bool are_numbers = true;
    size_t index;
    json_t *report;
    ARRAY_EACH (side, comparison->sides)
        json_array_foreach (side->reports, index, report) {
            const char *key = comparison->request.trend_key, *value = meta_value(report, key);
            if (!value) {
                error = error ? error
                              : error_new("a run in '%s' has no value for '%s'; record one "
                                          "with prun --meta %s=VALUE",
                                          side->label, key, key);
                continue;
            }
            uint32_t number = word_table_add(&values, value);
            if (number >= grouped.sides.count)
                *ARRAY_ADD(grouped.sides) = (struct side){xstrdup(value), json_array()};
            json_array_append(grouped.sides.items[number].reports, report);
            double parsed = strtod(value, &rest);
            are_numbers &= rest > value && !*rest && parsed > -1e18 && parsed < 1e18;
        }
    if (are_numbers)
        ARRAY_SORT(grouped.sides, compare_labels);
    word_table_free(&values);
    free_sides(comparison);
    comparison->sides = grouped.sides;
    return error;
}

static int compare_cores(const void *left, const void *right)
{
    return COMPARE(side_cores(left), side_cores(right));
}

static json_t *fact_as_text(const char *key, const json_t *value)
{
    if (!value || json_is_null(value) || json_is_string(value))
        return text_to_json(json_string_value(value));
    AUTO_FREE char *text = strcmp(key, "command") == 0 ? command_text(value)
                           : json_is_number(value)
                               ? formatted("%.15g", json_number_value(value))
                               : json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_SORT_KEYS);
    return text_to_json(text);
}

static void add_difference(json_t *list, const char *prefix, const char *key, const json_t *base,
                           const json_t *now)
{
    json_auto_t *before = fact_as_text(key, json_object_get(base, key)),
                *after = fact_as_text(key, json_object_get(now, key));
    AUTO_FREE char *name = concat(prefix, key, NULL);
    if (!json_equal(before, after))
        json_array_append_new(list,
                              json_pack("{ss sO sO}", "key", name, "base", before, "new", after));
}

static json_t *differences_json(const json_t *base, const json_t *now)
{
    static const char *const keys[] = {"command", "ranks",  "busy_threads", "cpu",
                                       "kernel",  "groups", "prun_version", "filter"};
    json_t *list = json_array(), *unused;
    TABLE_EACH (key, keys)
        add_difference(list, "", *key, base, now);
    json_auto_t *names = json_object();
    json_object_update(names, json_object_get(base, "meta"));
    json_object_update(names, json_object_get(now, "meta"));
    const char *key;
    json_object_foreach (names, key, unused)
        add_difference(list, "meta.", key, json_object_get(base, "meta"),
                       json_object_get(now, "meta"));
    return list;
}

static json_t *notes_json(const struct comparison *comparison)
{
    json_t *notes = json_array(), *report, *ending;
    size_t index, at;
    ARRAY_EACH (side, comparison->sides) {
        bool is_whole = true;
        json_array_foreach (side->reports, index, report) {
            const json_t *run = json_object_get(report, "run");
            is_whole &= !json_is_false(json_object_get(run, "complete"));
            json_array_foreach (json_object_get(run, "endings"), at, ending)
                is_whole &=
                    fact_number(ending, "exit_code") == 0 && fact_number(ending, "signal") == 0;
        }
        AUTO_FREE char *note = formatted(
            "a run in %s failed or is incomplete, so its time may mean little", side->label);
        if (!is_whole)
            json_array_append_new(notes, text_to_json(note));
    }
    return notes;
}

static json_t *side_json(const struct side *side)
{
    return json_pack("{so sI so}", "label", text_to_json(side->label), "runs",
                     (json_int_t)json_array_size(side->reports), "command",
                     fact_as_text("command", json_object_get(side_run(side), "command")));
}

struct error *comparison_make(struct comparison *comparison)
{
    const struct comparison_request *request = &comparison->request;
    if (comparison->filter_error && !comparison->filter_fits)
        return error_new("%s", comparison->filter_error->message);
    struct error *error = request->trend_key ? group_by_meta(comparison) : NULL;
    if (error)
        return error;
    if (comparison->sides.count < 2)
        return request->trend_key
                   ? error_new("all runs have one value for '%s', so there is no trend",
                               request->trend_key)
                   : error_new("a comparison needs two runs; the usage is: prun-report --compare "
                               "BASE NEW");
    if (request->scaling)
        ARRAY_SORT(comparison->sides, compare_cores);
    const struct side *base = comparison->sides.items, *now = &base[comparison->sides.count - 1];
    if (request->scaling && side_cores(base) == side_cores(now))
        return error_new(
            "every run kept %.0f threads busy, so there is no scaling to show; use --compare",
            side_cores(base));
    struct matching matching = matching_of(base, now, 1);
    comparison->result = json_pack(
        "{si so so so so so so so so so so so so}", "schema", JSON_SCHEMA_VERSION, "base",
        side_json(base), "new", side_json(now), "differences",
        differences_json(side_run(base), side_run(now)), "notes", notes_json(comparison), "wall",
        change_json(&matching.whole), "threshold_percent",
        request->has_threshold ? json_real(100 * request->threshold) : json_null(), "regressions",
        request->has_threshold ? regressions_json(&matching, request->threshold) : json_array(),
        "functions", parts_json(&matching, PART_FUNCTION, false), "regions",
        parts_json(&matching, PART_REGION, false), "paths", parts_json(&matching, PART_PATH, false),
        "trend",
        comparison->sides.count > 2 || request->trend_key ? trend_json(comparison) : json_null(),
        "scaling", request->scaling ? scaling_json(comparison) : json_null());
    matching_free(&matching);
    return NULL;
}

void comparison_free(struct comparison *comparison)
{
    free_sides(comparison);
    json_decref(comparison->result);
    free(comparison->filter_error);
    free(comparison->saved_report);
}
