/* What people read as the name of a row of wrapped calls. */
#pragma once

#include "reports/analysis/call_columns.h"
#include "reports/analysis/labels.h"

/* Calls labels_show() for each function that the row's label has. */
void call_label_show(struct labels *labels, const struct call_listing *listing,
                     const struct call_row *row);
/* The caller frees it. */
char *call_label(struct labels *labels, const struct call_listing *listing,
                 const struct call_row *row);
