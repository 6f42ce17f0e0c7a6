#include "reports/compare/matching.h"

#include <math.h>

#include "base/map.h"
#include "reports/compare/part_keys.h"
#include "reports/model/catalog.h"

/* With both directions, identical runs show some change once in a hundred comparisons. A part's
 * rate goes by its share of the run, so that the many small ones do not blunt the test of a large
 * one. */
static const double WHOLE_FALSE_ALARMS = 0.001, PARTS_FALSE_ALARMS = 0.004, LEAST_SHARE = 1e-4;

struct pair {
    ARRAY(const struct run_summary *) runs; /* the base's, and then the other side's */
    struct change_inputs common; /* what holds for every amount; the disturbance is wall time's */
};

static int side_of(const struct pair *pair, size_t run)
{
    return run >= pair->common.runs[0];
}

void side_free(struct side *side)
{
    ARRAY_EACH (run, side->runs)
        run_summary_free(*run);
    free(side->runs.items);
    free(side->label);
}

static bool is_in_all_runs(const struct pair *pair, const struct unmatched *found)
{
    return found->runs[0] == pair->common.runs[0] && found->runs[1] == pair->common.runs[1];
}

/* Waiting for a core lengthens every time but the kinds of CPU time. */
static bool holds_core_waits(const struct quantity *quantity)
{
    static const char *const cpu_times[] = {CPU_MEASURE, "user", "kernel"};
    TABLE_EACH (name, cpu_times)
        if (strcmp(quantity->name, *name) == 0)
            return false;
    return quantity->unit == MEASURED_IN_SECONDS;
}

/* A time cannot hold more waiting than its own length. */
static double disturbance_within(const struct pair *pair, const struct change_inputs *inputs)
{
    double longer = MAX(inputs->sides[0].sum / (double)inputs->runs[0],
                        inputs->sides[1].sum / (double)inputs->runs[1]);
    return MIN(fabs(pair->common.disturbance), longer);
}

static void match_total(struct matching *matching, const struct pair *pair,
                        const struct run_total *first)
{
    struct unmatched found = {.quantity = &first->quantity};
    struct change_inputs inputs = pair->common;
    for (size_t run = 0; run < pair->runs.count; run++) {
        const struct run_total *total =
            run_summary_total(pair->runs.items[run], first->quantity.name);
        int side = side_of(pair, run);
        found.runs[side] += total != NULL;
        if (total)
            measurement_add(&inputs.sides[side], total->amount, total->chance_weight);
    }
    if (!is_in_all_runs(pair, &found)) {
        *ARRAY_ADD(matching->unmatched) = found;
        return;
    }
    inputs.quantity = first->quantity;
    inputs.false_alarm_rate = WHOLE_FALSE_ALARMS;
    inputs.disturbance = holds_core_waits(&first->quantity) ? disturbance_within(pair, &inputs) : 0;
    *ARRAY_ADD(matching->totals) = (struct total_change){first, change_of(&inputs)};
}

/* One part's amounts while the runs are added. */
struct part_sums {
    struct measurement sides[2];
    double in_run; /* a run can have several parts of one name */
};

struct list_matcher {
    struct list_change *list;
    struct map numbers; /* by parent and key */
    ARRAY(struct part_sums) sums;
    double wholes[2];
};

/* Returns 1 + its index. */
static uint32_t add_part(struct list_matcher *matcher, int side, const struct run_part *given,
                         uint32_t parent, uint64_t key)
{
    uint32_t *number = map_at(&matcher->numbers, parent, key);
    struct part_change *part = ARRAY_NUMBERED(matcher->list->parts, number, .name = given->name,
                                              .parent = parent, .state = PART_ON_PATH);
    if (matcher->sums.count < *number)
        ARRAY_ADD(matcher->sums)->in_run = 0;
    matcher->sums.items[*number - 1].in_run += given->amount;
    part->inclusive[side] += given->inclusive;
    part->label = given->label ? given->label : part->label;
    part->shares_name = key != hash_text(0, given->name);
    part->place = given->place;
    part->line = given->line;
    part->group = part->group ? part->group : given->group;
    part->is_startup |= given->is_startup;
    if (given->state != PART_ON_PATH && part->state != PART_NOT_MEASURED)
        part->state = given->state;
    return *number;
}

static void add_run(struct list_matcher *matcher, int side, const struct part_list *list,
                    const uint64_t *keys)
{
    AUTO_FREE uint32_t *numbers = xcalloc(list->parts.count + 1, sizeof *numbers);
    for (size_t i = 0; i < list->parts.count; i++) {
        const struct run_part *part = &list->parts.items[i];
        numbers[i + 1] = add_part(matcher, side, part, numbers[part->parent], keys[i]);
    }
    ARRAY_EACH (sums, matcher->sums) {
        measurement_add(&sums->sides[side], sums->in_run, list->sample_weight);
        sums->in_run = 0;
    }
    matcher->wholes[side] += list->whole;
}

static void judge_parts(const struct list_matcher *matcher, const struct pair *pair)
{
    struct list_change *list = matcher->list;
    struct change_inputs inputs = pair->common;
    inputs.quantity = list->subject->quantity;
    double whole = MAX(matcher->wholes[0] + matcher->wholes[1], 1e-9);
    for (size_t i = 0; i < matcher->sums.count; i++) {
        struct part_change *part = &list->parts.items[i];
        memcpy(inputs.sides, matcher->sums.items[i].sides, sizeof inputs.sides);
        double share = (inputs.sides[0].sum + inputs.sides[1].sum) / whole;
        /* A function's time without a core has a row of its own; a region's is inside it. */
        bool is_disturbed =
            list->subject->has_core_waits || strstr(part->name, WAITING_FOR_CORE_NAME);
        inputs.disturbance = !is_disturbed         ? 0
                             : list->subject->view ? disturbance_within(pair, &inputs)
                                                   : pair->common.disturbance;
        inputs.false_alarm_rate = PARTS_FALSE_ALARMS * MIN(MAX(share, LEAST_SHARE), 1);
        part->change = change_of(&inputs);
        for (int side = 0; side < 2; side++)
            part->inclusive[side] /= (double)inputs.runs[side];
    }
    list->larger_whole = MAX(matcher->wholes[0] / (double)inputs.runs[0],
                             matcher->wholes[1] / (double)inputs.runs[1]);
}

static void match_list(struct matching *matching, const struct pair *pair,
                       const struct list_subject *subject)
{
    struct unmatched found = {.quantity = &subject->quantity, .list = subject};
    bool has_parts = false;
    AUTO_FREE const struct part_list **lists = xcalloc(pair->runs.count, sizeof(void *));
    for (size_t run = 0; run < pair->runs.count; run++) {
        lists[run] = run_summary_list(pair->runs.items[run], subject->key, subject->quantity.name);
        found.runs[side_of(pair, run)] += lists[run] != NULL;
        has_parts |= lists[run] && lists[run]->parts.count;
    }
    if (!is_in_all_runs(pair, &found)) {
        if (has_parts)
            *ARRAY_ADD(matching->unmatched) = found;
        return;
    }
    struct list_matcher matcher = {.list = ARRAY_ADD(matching->lists)};
    matcher.list->subject = subject;
    AUTO_FREE uint64_t *keys = part_keys(lists, pair->runs.count, pair->common.runs[0]);
    for (size_t run = 0, first = 0; run < pair->runs.count; first += lists[run++]->parts.count)
        add_run(&matcher, side_of(pair, run), lists[run], keys + first);
    judge_parts(&matcher, pair);
    map_free(&matcher.numbers);
    free(matcher.sums.items);
}

/* A path is start-up if its last function is, which only the list of functions can tell. */
static void mark_startup_paths(const struct matching *matching, const struct list_change *paths)
{
    const struct list_change *functions =
        matching_list(matching, FUNCTIONS_KEY, paths->subject->quantity.name);
    if (!functions)
        return;
    struct map is_startup = {0};
    ARRAY_EACH (function, functions->parts)
        *map_at(&is_startup, 0, hash_text(0, function->name)) |= function->is_startup;
    ARRAY_EACH (path, paths->parts)
        path->is_startup = *map_at(&is_startup, 0, hash_text(0, path->name));
    map_free(&is_startup);
}

/* True only the first time that it is asked about these two names. */
static bool is_new(struct map *seen, const char *key, const char *quantity_name)
{
    return !(*map_at(seen, 0, hash_text(hash_text(0, key), quantity_name)))++;
}

static struct pair pair_of(const struct side *base, const struct side *now, double base_factor)
{
    struct pair pair = {
        .common = {.runs = {base->runs.count, now->runs.count}, .base_factor = base_factor}};
    double waits[2] = {0}, excesses[2] = {0};
    for (int side = 0; side < 2; side++)
        ARRAY_EACH (run, (side ? now : base)->runs) {
            *ARRAY_ADD(pair.runs) = *run;
            waits[side] += (*run)->waiting_for_core / (double)pair.common.runs[side];
            excesses[side] += (*run)->window_excess / (double)pair.common.runs[side];
        }
    pair.common.window_mismatch = excesses[1] - excesses[0];
    pair.common.disturbance = waits[1] - base_factor * waits[0];
    return pair;
}

struct matching matching_of(const struct side *base, const struct side *now, double base_factor)
{
    struct matching matching = {.runs = {base->runs.count, now->runs.count},
                                .base_factor = base_factor};
    struct pair pair = pair_of(base, now, base_factor);
    struct map seen = {0};
    ARRAY_EACH (run, pair.runs) {
        ARRAY_EACH (total, (*run)->totals)
            if (!matching_total(&matching, total->quantity.name) &&
                is_new(&seen, "", total->quantity.name))
                match_total(&matching, &pair, total);
        ARRAY_EACH (list, (*run)->lists) {
            const struct list_subject *subject = &(*list)->subject;
            if (!matching_list(&matching, subject->key, subject->quantity.name) &&
                is_new(&seen, subject->key, subject->quantity.name))
                match_list(&matching, &pair, subject);
        }
    }
    map_free(&seen);
    free(pair.runs.items);
    ARRAY_EACH (list, matching.lists)
        if (strcmp(list->subject->key, PATHS_KEY) == 0)
            mark_startup_paths(&matching, list);
    return matching;
}

void matching_free(struct matching *matching)
{
    ARRAY_EACH (list, matching->lists)
        free(list->parts.items);
    free(matching->lists.items);
    free(matching->totals.items);
    free(matching->unmatched.items);
}

const struct total_change *matching_total(const struct matching *matching, const char *name)
{
    ARRAY_EACH (total, matching->totals)
        if (strcasecmp(total->first->quantity.name, name) == 0)
            return total;
    return NULL;
}

const struct list_change *matching_list(const struct matching *matching, const char *key,
                                        const char *quantity_name)
{
    ARRAY_EACH (list, matching->lists)
        if (strcmp(list->subject->key, key) == 0 &&
            strcasecmp(list->subject->quantity.name, quantity_name) == 0)
            return list;
    return NULL;
}

static int compare_parts(const void *left, const void *right, void *order)
{
    const struct part_change *a = *(const struct part_change *const *)left;
    const struct part_change *b = *(const struct part_change *const *)right;
    double first = a->change.difference, second = b->change.difference;
    int by_change = *(enum part_order *)order == LARGEST_LOSS_FIRST
                        ? COMPARE(second, first)
                        : COMPARE(fabs(second), fabs(first));
    return by_change ? by_change : COMPARE(a, b);
}

part_changes list_change_sorted(const struct list_change *list, enum part_order order)
{
    part_changes sorted = {0};
    if (!list)
        return sorted;
    ARRAY_EACH (part, list->parts)
        if (part->state == PART_MEASURED)
            *ARRAY_ADD(sorted) = part;
    if (sorted.count)
        qsort_r(sorted.items, sorted.count, ITEM_SIZE(sorted), compare_parts, &order);
    return sorted;
}
