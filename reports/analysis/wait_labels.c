#include "reports/analysis/wait_labels.h"

#include "base/text.h"

static const struct site *site_of(const struct model *names, const struct wait_place *place)
{
    return &names->catalog.sites.items[place->site];
}

struct labels wait_labels_new(const struct wait_states *states)
{
    struct labels labels = labels_new(states->names);
    ARRAY_EACH (place, states->places)
        if (place->calls > 0 || place->caused > 0) {
            labels_show(&labels, place->function);
            labels_show(&labels, site_of(states->names, place)->function);
        }
    return labels;
}

char *wait_place_label(struct labels *labels, const struct wait_place *place)
{
    const struct site *site = site_of(labels->model, place);
    const char *name = label_of(labels, place->function);
    if (site->function == NO_FUNCTION)
        return xstrdup(name);
    const char *caller = label_of(labels, site->function);
    return site->file
               ? formatted("%s in %s (%s:%u)", name, caller, file_name(site->file), site->line)
               : concat(name, " in ", caller, NULL);
}

void add_wait_place_columns(struct table *table)
{
    add_name_column(table);
    TABLE_COLUMN(table, .key = "caller", .is_identity = true);
    add_site_columns(table);
}

/* That of its call, or else where the function is defined. */
static struct site location_of(const struct wait_states *states, const struct wait_place *place)
{
    const struct function *function = model_function(states->names, place->function);
    return place->site ? *site_of(states->names, place)
                       : (struct site){NO_FUNCTION, function->file, function->line};
}

void put_wait_place(struct table *table, const struct wait_states *states,
                    const struct wait_place *place)
{
    struct site site = location_of(states, place);
    table_put_text(table, function_name(states->names, place->function));
    table_put_text(table, function_name(states->names, site.function));
    put_site(table, &site);
}

json_t *wait_place_json(const struct wait_states *states, const struct wait_place *place)
{
    struct site site = location_of(states, place);
    return json_pack(
        "{so so so so}", "name", text_to_json(function_name(states->names, place->function)),
        "caller", text_to_json(function_name(states->names, site.function)), "file",
        text_to_json(site.file), "line", site.line ? json_integer(site.line) : json_null());
}
