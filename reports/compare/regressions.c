#include "reports/compare/regressions.h"

#include <math.h>

#include "reports/compare/wording.h"

static const double LEAST_SHARE = 0.05, LEAST_PART_OF_LOSS = 0.25, LIKELY_DEVIATIONS = 2;

struct judge {
    const struct quantity *quantity;
    const struct change *whole;
    double threshold;
    regression_list found;
};

/* A wait grows when another rank or thread gets slower, and also when this one gets faster. An
 * exact count does not. */
static bool is_wait(const struct judge *judge, const struct part_change *part)
{
    static const char *const groups[] = {"MPI", "MPI_SYNC", "OMP", "PTHREAD"};
    if (!part->group || judge->quantity->is_exact)
        return false;
    TABLE_EACH (group, groups)
        if (strcmp(part->group, *group) == 0)
            return true;
    return part->name[0] == '[' && strcmp(part->group, "ETC") == 0;
}

static bool exceeds(const struct change *change, double threshold)
{
    return change->difference > threshold * change->base;
}

static bool whole_has_regressed(const struct judge *judge)
{
    return judge->whole->low > 0 && exceeds(judge->whole, judge->threshold);
}

static bool has_regressed(const struct judge *judge, const struct part_change *part)
{
    const struct change *whole = judge->whole, *change = &part->change;
    if (part->state != PART_MEASURED || !exceeds(change, judge->threshold))
        return false;
    /* Once the whole run is known to be slower, naming where cannot raise a false alarm. */
    if (whole_has_regressed(judge) &&
        change->difference >= LEAST_PART_OF_LOSS * whole->difference &&
        change->difference > LIKELY_DEVIATIONS * change->deviation)
        return true;
    /* One that is new may only have been renamed, or no longer inlined. */
    return change->low > 0 && change->base > 0 && change->now >= LEAST_SHARE * whole->now &&
           !is_wait(judge, part);
}

static char *regression_text(const struct quantity *quantity, const char *subject,
                             const struct change *change)
{
    AUTO_FREE char *base = amount_with_unit(quantity, change->base);
    AUTO_FREE char *now = amount_with_unit(quantity, change->now);
    double percent = change_percent(change);
    if (is_wall_time(quantity))
        return isnan(percent)
                   ? formatted("%s is new, and takes %s", subject, now)
                   : formatted("%s is %.1f%% slower: %s, from %s", subject, percent, now, base);
    return isnan(percent) ? formatted("%s had no %s, and now has %s", subject, quantity->label, now)
                          : formatted("%s has %.1f%% more %s: %s, from %s", subject, percent,
                                      quantity->label, now, base);
}

static void add(struct judge *judge, const char *kind, const char *name,
                const struct change *change)
{
    AUTO_FREE char *subject = name ? formatted("%s %s", kind, name) : xstrdup("the whole run");
    *ARRAY_ADD(judge->found) =
        (struct regression){kind, name, regression_text(judge->quantity, subject, change), *change};
}

static void add_parts(struct judge *judge, const char *kind, const struct list_change *list)
{
    if (list)
        ARRAY_EACH (part, list->parts)
            if (has_regressed(judge, part))
                add(judge, kind, part->name, &part->change);
}

regression_list regressions_of(const struct matching *matching, const char *quantity_name,
                               double threshold)
{
    const struct total_change *total = matching_total(matching, quantity_name);
    struct judge judge = {&total->first->quantity, &total->change, threshold, {0}};
    if (whole_has_regressed(&judge))
        add(&judge, "run", NULL, judge.whole);
    add_parts(&judge, "function", matching_list(matching, FUNCTIONS_KEY, quantity_name));
    /* Beside CPU time, regions have their threads' wall time, which is not what is judged. */
    const struct list_change *regions = matching_list(matching, REGIONS_KEY, quantity_name);
    if (regions && (is_wall_time(judge.quantity) || !regions->subject->has_core_waits))
        add_parts(&judge, "region", regions);
    return judge.found;
}

void regressions_free(regression_list *regressions)
{
    ARRAY_EACH (regression, *regressions)
        free(regression->text);
    free(regressions->items);
}
