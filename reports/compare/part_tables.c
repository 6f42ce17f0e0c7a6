#include "reports/compare/part_tables.h"

#include "reports/analysis/measure.h"
#include "reports/compare/change_columns.h"
#include "reports/compare/wording.h"

static const double LEAST_SHOWN_SHARE = 0.005;

/* Beyond these, only significant changes are shown. */
enum { USUAL_ROWS = 15 };

struct shown_list {
    const struct list_change *list;
    bool shows_all;
};

static void fill_changes(struct table *table, const void *context)
{
    const struct shown_list *shown_list = context;
    const struct list_change *list = shown_list->list;
    part_changes sorted = list_change_sorted(list, LARGEST_CHANGE_FIRST);
    word_list labels = part_labels(list);
    size_t shown = 0, hidden = 0;
    ARRAY_EACH (entry, sorted) {
        const struct part_change *part = *entry;
        double larger = MAX(part->change.base, part->change.now);
        /* In a tree, such a part may be another's parent. */
        if (larger == 0 && part->change.difference == 0 && !list->subject->is_tree)
            continue;
        bool is_notable = larger >= LEAST_SHOWN_SHARE * list->larger_whole &&
                          (shown < USUAL_ROWS || change_is_significant(&part->change));
        bool is_shown = larger > 0 && (shown_list->shows_all || is_notable);
        shown += is_shown;
        hidden += !is_shown && larger > 0;
        table_add_row(table, path_label(list, &labels, part))->is_hidden = !is_shown;
        put_part(table, list, part, labels.items[part - list->parts.items]);
        put_shown_change(table, &part->change, &list->subject->quantity);
    }
    note_small_rows(table, hidden);
    word_list_free(&labels);
    free(sorted.items);
}

static void defer_changes(struct table *table, const struct list_change *list,
                          const struct report_settings *settings)
{
    add_part_columns(table, list->subject);
    add_shown_change_columns(table, &list->subject->quantity);
    table_defer(table, fill_changes, &(struct shown_list){list, settings->shows_all_rows},
                sizeof(struct shown_list));
}

const char *usual_list_heading(const char *key)
{
    return strcmp(key, FUNCTIONS_KEY) == 0 ? "Function"
           : strcmp(key, PATHS_KEY) == 0   ? "Call Path"
                                           : "Region";
}

static char *usual_caption(const struct comparison *comparison, const char *key)
{
    const struct quantity *quantity = &comparison->whole->first->quantity;
    const char *label = quantity->label;
    const char *whose =
        comparison->measure.is_of_all_threads ? "The threads'" : "The main thread's";
    if (strcmp(key, PATHS_KEY) == 0)
        whose = "The last function's own";
    if (strcmp(key, REGIONS_KEY) == 0) {
        whose = "Inclusive";
        label = comparison->measure.is_of_all_threads && strcmp(quantity->name, CPU_MEASURE) == 0
                    ? "wall time of all threads"
                    : label;
    }
    return formatted("%s %s%s; mean over ranks and runs", whose, label, unit_words(quantity));
}

struct table *add_usual_changes(table_list *tables, const struct comparison *comparison,
                                const char *key, const struct report_settings *settings)
{
    AUTO_FREE char *title = concat("Changes by ", usual_list_heading(key), NULL);
    struct table *table = table_new(tables, key, title, 1);
    table->caption = usual_caption(comparison, key);
    table->label_heading = xstrdup(usual_list_heading(key));
    table->is_listed = table->is_left_out_if_empty = true;
    const struct list_change *list =
        matching_list(&comparison->matching, key, comparison->measure.name);
    if (list)
        defer_changes(table, list, settings);
    else
        TABLE_COLUMN(table, .key = "name");
    return table;
}

void add_view_changes(table_list *tables, const struct list_change *list,
                      const struct report_settings *settings)
{
    const struct list_subject *subject = list->subject;
    AUTO_FREE char *title =
        formatted("Changes in %s: %s", subject->title ? subject->title : subject->key,
                  subject->quantity.label);
    struct table *table = table_new(tables, subject->key, title, 1);
    table->part = xstrdup(subject->quantity.name);
    table->caption = subject->caption ? xstrdup(subject->caption) : NULL;
    table->label_heading = xstrdup(subject->label_heading ? subject->label_heading : "Row");
    table->is_left_out_if_empty = true;
    defer_changes(table, list, settings);
}
