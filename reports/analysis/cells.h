/* Only until comparisons return typed tables. */
#pragma once

#include "reports/render/comparison_formats.h"
#include "reports/render/grid.h"

static inline char *share_text(double part, double whole)
{
    return formatted("%.1f%%", whole > 0 ? 100 * part / whole : 0);
}

static inline void print_hidden_count(FILE *out, size_t hidden)
{
    if (hidden)
        fprintf(out, "Not shown: %zu small row%s; -T shows all.\n", hidden, plural((double)hidden));
}
