/* The formats: each is one file, and one row in output.c. */
#pragma once

#include "reports/render/comparison_formats.h"
#include "reports/render/report.h"

struct format {
    const char *name;
    report_writer *write;
    comparison_writer *write_comparison; /* may be NULL */
    unsigned needs;
    unsigned heeds; /* with HEEDS_VIEW, also what the chosen views heed */
    unsigned comparison_heeds;
};

/* Starts with the default, and ends with a NULL name. */
extern const struct format output_formats[];

/* JSON has lists of its own, and shows views only when -O names them. */
bool format_shows_views(const struct format *format, const struct report_settings *settings);
