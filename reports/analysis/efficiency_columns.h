/* The POP efficiencies in a table, in JSON and in words. */
#pragma once

#include "reports/analysis/table.h"
#include "reports/model/efficiency.h"

enum { EFFICIENCY_FACTORS = 4 };

/* The members of struct efficiency, with the product first. */
extern const struct efficiency_factor {
    const char *key;
    const char *heading;
    const char *label;
    size_t offset;
} efficiency_factors[EFFICIENCY_FACTORS];

static inline double *factor_in(struct efficiency *efficiency,
                                const struct efficiency_factor *factor)
{
    return (double *)((char *)efficiency + factor->offset);
}

/* One for each factor, for programs, for people or for both. */
void add_efficiency_columns(struct table *table, bool has_keys, bool has_headings);
void put_efficiency(struct table *table, struct efficiency efficiency);
json_t *efficiency_json(struct efficiency efficiency);
/* Such as "0.60 parallel = 0.67 load balance x 0.90 communication"; NULL if none applies. The
 * caller frees it. */
char *efficiency_text(struct efficiency efficiency);
