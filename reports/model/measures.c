#include "reports/model/measures.h"

enum { MOST_MEASURES = 1024 };

const struct measure *measures_find(const measure_list *measures, const char *name)
{
    ARRAY_EACH (measure, *measures)
        if (strcasecmp(measure->name, name) == 0)
            return measure;
    return NULL;
}

struct spread measures_total(const measure_list *measures, const char *name)
{
    const struct measure *measure = measures_find(measures, name);
    return measure ? measure->total : (struct spread){0};
}

struct measure *measures_row(measure_list *measures, const struct measure *like)
{
    ARRAY_EACH (measure, *measures)
        if (measure->is_scalar == like->is_scalar && strcmp(measure->name, like->name) == 0)
            return measure;
    if (measures->count == MOST_MEASURES)
        return NULL;
    *ARRAY_ADD(*measures) = (struct measure){.name = xstrdup(like->name),
                                             .label = xstrdup(like->label),
                                             .unit = like->unit,
                                             .is_scalar = like->is_scalar,
                                             .is_exact = like->is_exact,
                                             .is_of_whole_run = like->is_of_whole_run};
    return &measures->items[measures->count - 1];
}

void measures_free(measure_list *measures)
{
    ARRAY_EACH (measure, *measures) {
        free(measure->name);
        free(measure->label);
    }
    free(measures->items);
}

const char *measure_unit_name(enum measure_unit unit)
{
    static const char *const names[MEASURE_UNITS] = {"seconds", "bytes", "count"};
    return names[unit];
}
