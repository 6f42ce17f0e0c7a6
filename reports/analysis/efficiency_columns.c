#include "reports/analysis/efficiency_columns.h"

#include <math.h>

#define FACTOR(member, heading, label)                               \
    {                                                                \
#member, heading, label, offsetof(struct efficiency, member) \
    }

const struct efficiency_factor efficiency_factors[EFFICIENCY_FACTORS] = {
    FACTOR(parallel, "Parallel", "parallel"),
    FACTOR(load_balance, "Load\nBalance", "load balance"),
    FACTOR(communication, "Comm.", "communication"),
    FACTOR(openmp, "OpenMP", "OpenMP"),
};

void add_efficiency_columns(struct table *table, bool has_keys, bool has_headings)
{
    TABLE_EACH (factor, efficiency_factors)
        TABLE_COLUMN(table, has_keys ? factor->key : NULL, has_headings ? factor->heading : NULL,
                     .kind = COLUMN_RATIO);
}

void put_efficiency(struct table *table, struct efficiency efficiency)
{
    TABLE_EACH (factor, efficiency_factors)
        table_put_number(table, *factor_in(&efficiency, factor));
}

json_t *efficiency_json(struct efficiency efficiency)
{
    json_t *object = json_object();
    TABLE_EACH (factor, efficiency_factors) {
        double share = *factor_in(&efficiency, factor);
        json_object_set_new(object, factor->key, isfinite(share) ? json_real(share) : json_null());
    }
    return object;
}

char *efficiency_text(struct efficiency efficiency)
{
    if (isnan(efficiency.parallel))
        return NULL;
    char *text = xstrdup("");
    const char *separator = "";
    TABLE_EACH (factor, efficiency_factors) {
        if (isnan(*factor_in(&efficiency, factor)))
            continue;
        AUTO_FREE char *share = formatted("%.2f ", *factor_in(&efficiency, factor));
        text = reconcat(text, text, separator, share, factor->label, NULL);
        separator = *separator ? " x " : " = ";
    }
    return text;
}
