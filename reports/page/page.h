/* One HTML file that opens offline: the page's own code, and its data as JSON. */
#pragma once

#include "reports/render/comparison_formats.h"
#include "reports/render/report.h"

report_writer write_html;
comparison_writer write_html_comparison;

/* Between the two, write the members of the page's data, which types.d.ts describes. */
struct json_writer page_begin(FILE *out);
void page_end(struct json_writer *writer);
