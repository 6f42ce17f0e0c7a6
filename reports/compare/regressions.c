/* Which slowdowns fail a comparison. */
#include "base/text.h"
#include "reports/compare/parts.h"

static const double LEAST_SHARE = 0.05, LEAST_PART_OF_LOSS = 0.25, LIKELY_DEVIATIONS = 2;

/* A wait grows when another rank or thread gets slower, and also when this one gets faster. */
static bool is_wait(const struct part *part)
{
    static const char *const groups[] = {"MPI", "MPI_SYNC", "OMP", "PTHREAD"};
    TABLE_EACH (group, groups)
        if (strcmp(part->group, *group) == 0)
            return true;
    return part->name[0] == '[' && strcmp(part->group, "ETC") == 0;
}

static bool exceeds(const struct change *change, double threshold)
{
    return change->seconds > threshold * change->base;
}

static bool has_regressed(const struct matching *matching, const struct part *part,
                          double threshold)
{
    const struct change *whole = &matching->whole, *change = &part->change;
    if (!part->is_listed || !exceeds(change, threshold))
        return false;
    /* Once the whole run is known to be slower, naming where cannot raise a false alarm. */
    if (whole->low > 0 && exceeds(whole, threshold) &&
        change->seconds >= LEAST_PART_OF_LOSS * whole->seconds &&
        change->seconds > LIKELY_DEVIATIONS * change->deviation)
        return true;
    /* One that is new may only have been renamed, or no longer inlined. */
    return change->low > 0 && change->base > 0 && change->now >= LEAST_SHARE * whole->now &&
           !is_wait(part);
}

static void add(json_t *list, const char *kind, const char *name, const struct change *change)
{
    AUTO_FREE char *subject = name ? formatted("%s %s", kind, name) : xstrdup("the whole run");
    AUTO_FREE char *text =
        change->base > 1e-9
            ? formatted("%s is %.1f%% slower: %.3f s, from %.3f s", subject,
                        100 * change->seconds / change->base, change->now, change->base)
            : formatted("%s is new, and takes %.3f s", subject, change->now);
    json_t *item = json_pack("{ss so so}", "kind", kind, "name", text_to_json(name), "text",
                             text_to_json(text));
    json_object_update_new(item, change_json(change));
    json_array_append_new(list, item);
}

json_t *regressions_json(const struct matching *matching, double threshold)
{
    json_t *list = json_array();
    if (matching->whole.low > 0 && exceeds(&matching->whole, threshold))
        add(list, "run", NULL, &matching->whole);
    ARRAY_EACH (part, matching->of[PART_FUNCTION].list)
        if (has_regressed(matching, part, threshold))
            add(list, "function", part->name, &part->change);
    ARRAY_EACH (part, matching->of[PART_REGION].list)
        if (has_regressed(matching, part, threshold))
            add(list, "region", part->name, &part->change);
    return list;
}
