/* The tables of the text report's views, for the whole run and for each phase. */
#pragma once

#include "reports/render/report.h"

/* Writes the member `tables`: without -O, those of every view that has something to show. */
void write_page_views(struct json_writer *writer, const struct report *report);
/* Writes the member `axis`, which types.d.ts describes as `TimeAxis`. */
void write_page_axis(struct json_writer *writer, const struct report *report);
