#include "reports/compare/series.h"

#include "base/map.h"

enum { TREND_FUNCTIONS = 8 };

static const double LEAST_TREND_SHARE = 0.02;

struct candidate {
    struct function_series series;
    double greatest;
    size_t order;
};

typedef ARRAY(struct candidate) candidate_list;

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->greatest != b->greatest ? COMPARE(b->greatest, a->greatest)
                                      : COMPARE(a->order, b->order);
}

static void add_amounts(candidate_list *candidates, struct map *numbers,
                        const struct list_change *functions, size_t point, size_t points)
{
    ARRAY_EACH (part, functions->parts) {
        if (part->change.now == 0)
            continue;
        uint32_t *number = map_at(numbers, 0, hash_text(0, part->name));
        struct candidate *candidate =
            ARRAY_NUMBERED(*candidates, number, .series.name = part->name);
        if (!candidate->series.amounts)
            candidate->series.amounts = xcalloc(points, sizeof(double));
        candidate->order = *number;
        candidate->series.amounts[point] += part->change.now;
        candidate->greatest = MAX(candidate->greatest, candidate->series.amounts[point]);
    }
}

struct trend trend_of(const side_list *sides, const char *quantity_name)
{
    struct trend trend = {0};
    candidate_list candidates = {0};
    struct map numbers = {0};
    double longest = 0;
    bool has_functions = true;
    ARRAY_EACH (side, *sides) {
        struct matching matching = matching_of(sides->items, side, 1);
        const struct change *whole = &matching_total(&matching, quantity_name)->change;
        const struct list_change *functions =
            matching_list(&matching, FUNCTIONS_KEY, quantity_name);
        *ARRAY_ADD(trend.points) = (struct point){.side = side, .whole = *whole};
        longest = MAX(longest, whole->now);
        has_functions &= functions != NULL;
        if (functions)
            add_amounts(&candidates, &numbers, functions, side - sides->items, sides->count);
        matching_free(&matching);
    }
    ARRAY_SORT(candidates, compare_candidates);
    ARRAY_EACH (candidate, candidates)
        if (has_functions && trend.functions.count < TREND_FUNCTIONS &&
            candidate->greatest > LEAST_TREND_SHARE * longest)
            *ARRAY_ADD(trend.functions) = candidate->series;
        else
            free(candidate->series.amounts);
    free(candidates.items);
    map_free(&numbers);
    return trend;
}

void trend_free(struct trend *trend)
{
    ARRAY_EACH (function, trend->functions)
        free(function->amounts);
    free(trend->functions.items);
    free(trend->points.items);
}

struct scaling scaling_of(const side_list *sides, enum scaling_kind kind)
{
    struct scaling scaling = {0};
    ARRAY_EACH (side, *sides) {
        double factor = kind == SCALING_STRONG ? side_cores(sides->items) / side_cores(side) : 1;
        matching_free(&scaling.last);
        scaling.last = matching_of(sides->items, side, factor);
        const struct change *wall = &scaling.last.totals.items[0].change;
        *ARRAY_ADD(scaling.points) =
            (struct point){side, *wall, factor * wall->base / MAX(wall->now, 1e-9)};
        scaling.loss = wall->difference;
    }
    double in_functions = 0;
    const struct list_change *functions = matching_list(&scaling.last, FUNCTIONS_KEY, TIME_MEASURE);
    if (functions)
        ARRAY_EACH (part, functions->parts) {
            in_functions += part->change.difference;
            scaling.startup_loss += part->is_startup ? part->change.difference : 0;
        }
    scaling.early_end_loss = functions ? scaling.loss - in_functions : 0;
    return scaling;
}

void scaling_free(struct scaling *scaling)
{
    matching_free(&scaling->last);
    free(scaling->points.items);
}
