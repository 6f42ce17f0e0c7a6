#include "reports/compare/parts.h"

#include <math.h>

#include "base/libraries.h"
#include "base/text.h"
#include "reports/model/overview.h"
#include "reports/model/rank_summaries.h"

/* With both directions, identical runs show some change once in a hundred comparisons. A part's
 * rate goes by its share of the run, so that the many small ones do not blunt the test of a large
 * one. */
static const double WHOLE_FALSE_ALARMS = 0.001, PARTS_FALSE_ALARMS = 0.004, LEAST_WEIGHT = 1e-4;
static const double USUAL_FREQUENCY = 250;

enum { LONGEST_SHOWN_PATH = 64 };

static const char *word(struct matching *matching, const char *text)
{
    uint32_t number = word_table_add(&matching->words, text);
    return matching->words.words.items[number];
}

/* Returns 1 + its index. */
static uint32_t part_named(struct matching *matching, enum part_kind kind, uint32_t parent,
                           const char *name)
{
    struct parts *parts = &matching->of[kind];
    /* Nameless code moves with every build. */
    const char *offset = kind == PART_REGION ? NULL : strstr(name, "+0x");
    AUTO_FREE char *stable =
        offset ? formatted("[unnamed code in %.*s]", (int)(offset - name), name) : xstrdup(name);
    AUTO_FREE char *key = formatted("%u/%s", parent, stable);
    uint32_t index = word_table_add(&parts->keys, key);
    if (index == parts->list.count)
        *ARRAY_ADD(parts->list) = (struct part){.name = word(matching, stable), .parent = parent};
    return index + 1;
}

static double mean_of(const json_t *item, const char *key)
{
    return fact_number(json_object_get(item, key), "mean");
}

static struct part *add_time(struct matching *matching, enum part_kind kind, uint32_t number,
                             int side, const json_t *item, const char *key)
{
    struct part *part = &matching->of[kind].list.items[number - 1];
    part->is_listed = true;
    part->in_run += mean_of(item, key);
    part->totals[side] += mean_of(item, "total");
    if (!part->group)
        part->group = word(matching, fact_text(item, "group"));
    return part;
}

static void add_functions(struct matching *matching, int side, const json_t *report)
{
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(report, "functions"), index, item) {
        const char *name = fact_text(item, "name");
        /* Reports of the first release have only `self`. */
        struct part *part =
            add_time(matching, PART_FUNCTION, part_named(matching, PART_FUNCTION, 0, name), side,
                     item, json_object_get(item, "charged") ? "charged" : "self");
        part->is_startup |= is_startup_name(name) || library_is(fact_text(item, "module"), LOADERS);
    }
}

static double waiting_for_core(const json_t *report)
{
    const json_t *item, *run = json_object_get(report, "run");
    if (json_object_get(run, "waiting_for_core"))
        return mean_of(run, "waiting_for_core");
    /* Older reports have only its row. */
    size_t index;
    json_array_foreach (json_object_get(report, "functions"), index, item)
        if (strcmp(fact_text(item, "name"), WAITING_FOR_CORE_NAME) == 0)
            return mean_of(item, "self");
    return 0;
}

struct saved_node {
    double id;
    const json_t *item;
    uint32_t part;
};

static int compare_ids(const void *left, const void *right)
{
    return COMPARE(((const struct saved_node *)left)->id, ((const struct saved_node *)right)->id);
}

/* Another tool may have sorted or thinned the list, so a parent is found by its id. */
static void add_paths(struct matching *matching, int side, const json_t *report)
{
    const json_t *item, *list = json_object_get(report, "calltree");
    AUTO_FREE struct saved_node *nodes = xcalloc(json_array_size(list) + 1, sizeof *nodes);
    size_t index;
    json_array_foreach (list, index, item)
        nodes[index] = (struct saved_node){
            json_object_get(item, "id") ? fact_number(item, "id") : (double)index, item, 0};
    qsort(nodes, json_array_size(list), sizeof *nodes, compare_ids);
    for (index = 0; index < json_array_size(list); index++) {
        item = nodes[index].item;
        const struct saved_node wanted = {.id = fact_number(item, "parent")};
        const struct saved_node *above =
            json_is_number(json_object_get(item, "parent"))
                ? bsearch(&wanted, nodes, index, sizeof *nodes, compare_ids)
                : NULL;
        uint32_t function = part_named(matching, PART_FUNCTION, 0, fact_text(item, "name"));
        uint32_t number = nodes[index].part =
            part_named(matching, PART_PATH, above ? above->part : 0, fact_text(item, "name"));
        add_time(matching, PART_PATH, number, side, item, "self")->is_startup =
            matching->of[PART_FUNCTION].list.items[function - 1].is_startup;
        if (fact_number(item, "omitted") > 0) {
            json_auto_t *rest = json_pack("{ss s{sf}}", "group", "ETC", "total", "mean",
                                          fact_number(item, "omitted"));
            add_time(matching, PART_PATH, part_named(matching, PART_PATH, number, SMALL_PATHS_NAME),
                     side, rest, "total");
        }
    }
}

static void add_regions(struct matching *matching, int side, const json_t *report)
{
    size_t index, level;
    const json_t *item, *name;
    json_array_foreach (json_object_get(report, "regions"), index, item) {
        uint32_t number = 0;
        json_array_foreach (json_object_get(item, "path"), level, name)
            number = part_named(matching, PART_REGION, number,
                                json_is_string(name) ? json_string_value(name) : "");
        if (number && json_is_object(json_object_get(item, "total")))
            add_time(matching, PART_REGION, number, side, item, "total");
    }
}

static void measure(struct measurement *measurement, double seconds, double seconds_per_sample)
{
    measurement->sum += seconds;
    measurement->squares += seconds * seconds;
    measurement->sampling_variance += fabs(seconds) * seconds_per_sample;
}

/* What one sample adds to a mean over ranks. */
static double sample_weight(const json_t *report)
{
    const json_t *quality = json_object_get(report, "quality"), *item;
    double seconds = 0, samples = 0, frequency = fact_number(quality, "frequency");
    size_t index;
    json_array_foreach (json_object_get(report, "functions"), index, item)
        if (fact_number(item, "samples") > 0 &&
            fact_number(json_object_get(item, "cpu_self"), "sum") > 0) {
            seconds += fact_number(json_object_get(item, "cpu_self"), "sum");
            samples += fact_number(item, "samples");
        }
    double period =
        samples > 0 ? seconds / samples : 1 / (frequency > 0 ? frequency : USUAL_FREQUENCY);
    return period / MAX(fact_number(json_object_get(report, "run"), "ranks"), 1);
}

static void add_report(struct matching *matching, int side, const json_t *report)
{
    const json_t *run = json_object_get(report, "run");
    measure(&matching->wall[side],
            MAX(fact_number(run, "wall_seconds") - mean_of(run, "paused"), 0), 0);
    matching->queued[side] += waiting_for_core(report);
    add_functions(matching, side, report);
    add_paths(matching, side, report);
    add_regions(matching, side, report);
    double weight = sample_weight(report);
    for (int kind = 0; kind < PART_KINDS; kind++)
        ARRAY_EACH (part, matching->of[kind].list) {
            measure(&part->sides[side], part->in_run, kind == PART_REGION ? 0 : weight);
            part->in_run = 0;
        }
    matching->runs[side]++;
}

struct matching matching_of(const struct side *base, const struct side *now, double base_factor)
{
    struct matching matching = {.base_factor = base_factor};
    size_t index;
    const json_t *report;
    for (int side = 0; side < 2; side++)
        json_array_foreach ((side ? now : base)->reports, index, report)
            add_report(&matching, side, report);
    double disturbance = matching.queued[1] / (double)matching.runs[1] -
                         base_factor * matching.queued[0] / (double)matching.runs[0];
    struct change_inputs inputs = {{matching.wall[0], matching.wall[1]},
                                   {matching.runs[0], matching.runs[1]},
                                   base_factor,
                                   disturbance,
                                   WHOLE_FALSE_ALARMS};
    matching.whole = change_of(&inputs);
    for (int kind = 0; kind < PART_KINDS; kind++)
        ARRAY_EACH (part, matching.of[kind].list) {
            double share = (part->sides[0].sum + part->sides[1].sum) /
                           MAX(matching.wall[0].sum + matching.wall[1].sum, 1e-9);
            memcpy(inputs.sides, part->sides, sizeof inputs.sides);
            /* A function's time without a core has a row of its own; a region's is inside it. */
            inputs.disturbance =
                kind == PART_REGION || strcmp(part->name, WAITING_FOR_CORE_NAME) == 0 ? disturbance
                                                                                      : 0;
            inputs.false_alarm_rate = PARTS_FALSE_ALARMS * MIN(MAX(share, LEAST_WEIGHT), 1);
            part->change = change_of(&inputs);
        }
    return matching;
}

void matching_free(struct matching *matching)
{
    TABLE_EACH (parts, matching->of) {
        free(parts->list.items);
        word_table_free(&parts->keys);
    }
    word_table_free(&matching->words);
}

json_t *change_json(const struct change *change)
{
    return json_pack(
        "{sf sf sf so sf sf sb}", "base", change->base, "new", change->now, "change",
        change->seconds, "percent",
        change->base > 1e-9 ? json_real(100 * change->seconds / change->base) : json_null(), "low",
        change->low, "high", change->high, "significant", change_is_significant(change));
}

static json_t *part_json(const struct matching *matching, enum part_kind kind,
                         const struct part *part)
{
    const struct part *all = matching->of[kind].list.items;
    json_t *item = json_pack("{so}", "name", text_to_json(part->name));
    json_object_update_new(item, change_json(&part->change));
    if (kind != PART_REGION)
        json_object_update_new(item, json_pack("{so sb}", "group", text_to_json(part->group),
                                               "startup", part->is_startup));
    if (kind == PART_FUNCTION)
        return item;
    json_t *path = json_array();
    for (const struct part *at = part; at && json_array_size(path) < LONGEST_SHOWN_PATH;
         at = at->parent ? &all[at->parent - 1] : NULL)
        json_array_insert_new(path, 0, text_to_json(at->name));
    json_object_set_new(item, "path", path);
    if (kind == PART_PATH)
        json_object_update_new(
            item, json_pack("{sI so sf sf}", "id", (json_int_t)(part - all), "parent",
                            part->parent ? json_integer(part->parent - 1) : json_null(),
                            "base_total", part->totals[0] / (double)matching->runs[0], "new_total",
                            part->totals[1] / (double)matching->runs[1]));
    return item;
}

struct ranked_part {
    const struct part *part;
    double weight;
};

static int compare_weights(const void *left, const void *right)
{
    const struct ranked_part *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->part, b->part);
}

json_t *parts_json(const struct matching *matching, enum part_kind kind, bool losses_first)
{
    ARRAY(struct ranked_part) sorted = {0};
    ARRAY_EACH (part, matching->of[kind].list)
        if (part->is_listed &&
            (kind != PART_FUNCTION || part->change.base != 0 || part->change.now != 0))
            *ARRAY_ADD(sorted) = (struct ranked_part){
                part, losses_first ? part->change.seconds : fabs(part->change.seconds)};
    ARRAY_SORT(sorted, compare_weights);
    json_t *list = json_array();
    ARRAY_EACH (ranked, sorted)
        json_array_append_new(list, part_json(matching, kind, ranked->part));
    free(sorted.items);
    return list;
}
