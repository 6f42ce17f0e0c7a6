/* An amount and its parts by epoch, as the mean over ranks. types.d.ts describes it as `Series`. */
#pragma once

#include "reports/model/model.h"

/* The room that a row takes beside its series. */
enum { NUMBERS_OF_A_ROW = 8 };

/* One measure's rows of the breakdown. */
struct page_measure {
    const struct model *model;
    double sum;
    double step; /* the amount by epoch that is written as 1 */
    ARRAY(const struct breakdown_row *) rows;
};

struct series_sum {
    double sum;
    double by_epoch[MOST_RUN_EPOCHS];
};

void series_add(struct series_sum *series, const struct page_measure *measure,
                const struct breakdown_row *row);
json_t *series_json(const struct series_sum *series, const struct page_measure *measure);
json_t *row_series_json(const struct breakdown_row *row, const struct page_measure *measure);
/* With six digits, so that it takes little room. */
json_t *rounded_json(double value);
