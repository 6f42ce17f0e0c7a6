#include "reports/compare/wording.h"

#include <math.h>

#include "base/map.h"
#include "base/terminal.h"
#include "symbolize/demangle.h"

enum { SHOWN_PATH = 4 };

bool is_wall_time(const struct quantity *quantity)
{
    return strcmp(quantity->name, TIME_MEASURE) == 0;
}

char *amount_text(const struct quantity *quantity, double amount)
{
    return quantity->unit == MEASURED_IN_SECONDS ? formatted("%.3f", amount) : count_text(amount);
}

char *amount_with_unit(const struct quantity *quantity, double amount)
{
    static const char *const units[MEASURE_UNITS] = {
        [MEASURED_IN_SECONDS] = " s", [MEASURED_IN_BYTES] = " bytes", [MEASURED_IN_COUNTS] = ""};
    char *digits = amount_text(quantity, amount);
    return reconcat(digits, digits, units[quantity->unit], NULL);
}

const char *unit_words(const struct quantity *quantity)
{
    return quantity->unit == MEASURED_IN_SECONDS ? ", in seconds"
           : quantity->unit == MEASURED_IN_BYTES && !strstr(quantity->label, "bytes") ? ", in bytes"
                                                                                      : "";
}

char *percent_text(const struct change *change)
{
    double percent = change_percent(change);
    return isnan(percent) ? xstrdup(change->now != 0 ? "new" : "--")
                          : formatted("%+.1f%%", percent);
}

const char *change_verdict(const struct change *change, const struct quantity *quantity)
{
    if (!change_is_significant(change))
        return change->low == change->high || (change->base == 0 && change->now == 0) ? "same"
                                                                                      : "noise";
    if (quantity->unit == MEASURED_IN_SECONDS)
        return change->difference > 0 ? "slower" : "faster";
    return change->difference > 0 ? "more" : "less";
}

/* From the shortest way to name a part to the longest. */
enum detail { SHORT_NAME, WHOLE_NAME, WITH_PLACE, WITH_LINE, DETAILS };

static char *label_with(const struct part_change *part, enum detail detail)
{
    if (part->label)
        return xstrdup(part->label);
    if (detail == WHOLE_NAME)
        return xstrdup(part->name);
    char *label = shorten_name(part->name);
    if (detail == SHORT_NAME || !part->place)
        return label;
    AUTO_FREE char *line = detail == WITH_LINE ? formatted(":%u", part->line) : xstrdup("");
    return reconcat(label, label, " (", part->place, line, ")", NULL);
}

static bool has_amount(const struct part_change *part)
{
    return part->change.base != 0 || part->change.now != 0 || part->inclusive[0] != 0 ||
           part->inclusive[1] != 0;
}

word_list part_labels(const struct list_change *list)
{
    word_list labels = {0};
    ARRAY_EACH (part, list->parts)
        *ARRAY_ADD(labels) = label_with(part, SHORT_NAME);
    for (enum detail detail = WHOLE_NAME; detail < DETAILS; detail++) {
        struct map uses = {0};
        for (size_t i = 0; i < labels.count; i++)
            *map_at(&uses, list->parts.items[i].parent, hash_text(0, labels.items[i])) +=
                has_amount(&list->parts.items[i]);
        for (size_t i = 0; i < labels.count; i++)
            if (*map_at(&uses, list->parts.items[i].parent, hash_text(0, labels.items[i])) > 1) {
                free(labels.items[i]);
                labels.items[i] = label_with(&list->parts.items[i], detail);
            }
        map_free(&uses);
    }
    return labels;
}

char *path_label(const struct list_change *list, const word_list *labels,
                 const struct part_change *part)
{
    /* A view's tree may lead to callers as well as to callees. */
    const char *step = list->subject->view ? " / " : " > ";
    char *label = xstrdup(labels->items[part - list->parts.items]);
    for (int shown = 1; part->parent; shown++) {
        if (shown == SHOWN_PATH)
            return reconcat(label, "...", step, label, NULL);
        label = reconcat(label, labels->items[part->parent - 1], step, label, NULL);
        part = &list->parts.items[part->parent - 1];
    }
    return label;
}

const char *unmatched_runs_text(const struct matching *matching, const struct unmatched *unmatched)
{
    const size_t *runs = unmatched->runs;
    return runs[0] == matching->runs[0] && !runs[1]   ? "only the base has"
           : runs[1] == matching->runs[1] && !runs[0] ? "only the new side has"
                                                      : "only some runs have";
}
