#include "reports/compare/run_summary.h"

#include "reports/model/facts_text.h"

const struct quantity wall_time = {TIME_MEASURE, "wall time", MEASURED_IN_SECONDS, false};
const struct quantity cpu_time = {CPU_MEASURE, "CPU time", MEASURED_IN_SECONDS, false};

/* However well a time is measured, the next run's differs. What is live at the heap's peak depends
 * on that moment, and is estimated for small blocks. */
bool repeats_exactly(const char *name, enum measure_unit unit)
{
    return unit != MEASURED_IN_SECONDS && strcmp(name, "heap_live") != 0 &&
           strcmp(name, "live_at_peak") != 0;
}

/* Replaces a text by the summary's own copy. */
static void own(struct run_summary *summary, const char **text)
{
    if (!*text)
        return;
    uint32_t number = word_table_add(&summary->words, *text);
    *text = summary->words.words.items[number];
}

struct run_summary *run_summary_new(double wall, double seconds_per_sample)
{
    struct run_summary *summary = xmalloc(sizeof *summary);
    *summary =
        (struct run_summary){.is_whole = true, .ranks = 1, .cores = 1, .efficiency = no_efficiency};
    run_summary_add_total(
        summary, (struct run_total){wall_time, wall, true, .sample_weight = seconds_per_sample});
    return summary;
}

void run_summary_free(struct run_summary *summary)
{
    if (!summary)
        return;
    ARRAY_EACH (list, summary->lists) {
        free((*list)->parts.items);
        free(*list);
    }
    free(summary->lists.items);
    free(summary->totals.items);
    free(summary->facts.items);
    word_table_free(&summary->words);
    free(summary);
}

void run_summary_add_total(struct run_summary *summary, struct run_total total)
{
    own(summary, &total.quantity.name);
    own(summary, &total.quantity.label);
    *ARRAY_ADD(summary->totals) = total;
}

struct part_list *run_summary_add_list(struct run_summary *summary, struct list_subject subject)
{
    const char **texts[] = {&subject.key,          &subject.quantity.name, &subject.quantity.label,
                            &subject.view,         &subject.title,         &subject.caption,
                            &subject.label_heading};
    TABLE_EACH (text, texts)
        own(summary, *text);
    struct part_list *list = xmalloc(sizeof *list);
    *list = (struct part_list){.subject = subject};
    return *ARRAY_ADD(summary->lists) = list;
}

void run_summary_remove_list(struct run_summary *summary, struct part_list *list)
{
    size_t kept = 0;
    ARRAY_EACH (other, summary->lists)
        if (*other != list)
            summary->lists.items[kept++] = *other;
    summary->lists.count = kept;
    free(list->parts.items);
    free(list);
}

uint32_t run_summary_add_part(struct run_summary *summary, struct part_list *list,
                              struct run_part part)
{
    own(summary, &part.name);
    own(summary, &part.label);
    own(summary, &part.group);
    own(summary, &part.place);
    *ARRAY_ADD(list->parts) = part;
    return list->parts.count;
}

static char *value_text(const char *key, const json_t *value)
{
    if (!value || json_is_null(value))
        return NULL;
    if (json_is_string(value))
        return xstrdup(json_string_value(value));
    if (json_is_number(value))
        return formatted("%.15g", json_number_value(value));
    return strcmp(key, "command") == 0
               ? command_text(value)
               : json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_SORT_KEYS);
}

static void add_fact(struct run_summary *summary, const char *key, const json_t *value)
{
    AUTO_FREE char *text = value_text(key, value);
    struct run_fact fact = {key, text};
    own(summary, &fact.key);
    own(summary, &fact.text);
    *ARRAY_ADD(summary->facts) = fact;
}

void run_summary_add_facts(struct run_summary *summary, const json_t *run)
{
    static const char *const keys[] = {"command", "ranks",  "busy_threads", "cpu",
                                       "kernel",  "groups", "prun_version", "filter"};
    TABLE_EACH (key, keys)
        add_fact(summary, *key, json_object_get(run, *key));
    const char *name;
    const json_t *value;
    json_object_foreach (json_object_get(run, "meta"), name, value) {
        AUTO_FREE char *key = concat("meta.", name, NULL);
        add_fact(summary, key, value);
    }
}

const struct run_total *run_summary_total(const struct run_summary *summary, const char *name)
{
    ARRAY_EACH (total, summary->totals)
        if (strcasecmp(total->quantity.name, name) == 0)
            return total;
    return NULL;
}

struct part_list *run_summary_list(const struct run_summary *summary, const char *key,
                                   const char *quantity_name)
{
    ARRAY_EACH (list, summary->lists)
        if (strcmp((*list)->subject.key, key) == 0 &&
            strcasecmp((*list)->subject.quantity.name, quantity_name) == 0)
            return *list;
    return NULL;
}

/* Keys of --meta that differ only in their letter case can stand side by side. */
const char *run_summary_fact(const struct run_summary *summary, const char *key)
{
    const char *similar = NULL;
    ARRAY_EACH (fact, summary->facts)
        if (strcmp(fact->key, key) == 0)
            return fact->text;
        else if (!similar && strcasecmp(fact->key, key) == 0)
            similar = fact->text;
    return similar;
}

char *stable_function_name(const char *name)
{
    const char *offset = strstr(name, "+0x");
    return offset ? formatted("[unnamed code in %.*s]", (int)(offset - name), name) : xstrdup(name);
}
