/* Sorted address ranges, and the search that every index in this folder shares. */
#pragma once

#include <stdint.h>

#include "base/support.h"

struct span {
    uint64_t start;
    uint64_t end;
    uint64_t value; /* the owner's; among spans with one start, the highest is found */
};

typedef ARRAY(struct span) span_list;

void spans_sort(span_list *spans);
/* The last span that starts at or before `address`, or NULL. */
const struct span *spans_before(const span_list *spans, uint64_t address);
/* The innermost span that holds `address`, or NULL. */
const struct span *spans_find(const span_list *spans, uint64_t address);
/* Shrinks `gap` around an address that no span holds, until it leaves out the nearest spans. */
void spans_narrow_gap(const span_list *spans, uint64_t address, struct span *gap);
