/* What a format is given, and the formats that print tables. */
#pragma once

#include "base/error.h"
#include "reports/analysis/view.h"
#include "reports/render/json_writer.h"

struct report {
    FILE *out;
    struct model *model;
    struct model *model_by_line; /* like the next, as in struct analysis */
    struct model *model_in_time;
    const struct report_settings *settings;
};

typedef struct error *report_writer(const struct report *report);

report_writer write_text, write_json, write_csv;

/* The members of the JSON report, with only the lists that `keys` has, which ends with NULL; or
 * with all, for NULL. */
void write_report_members(struct json_writer *writer, const struct report *report,
                          const char *const *keys);
/* Whether the CSV is one of the JSON report's lists, which fewer options act on. */
bool csv_prints_list(const struct report *report);

static inline struct analysis report_analysis(const struct report *report, bool is_for_people)
{
    return (struct analysis){report->model,    report->model_by_line, report->model_in_time,
                             report->settings, !is_for_people,        is_for_people};
}

static inline unsigned report_clock(const struct report *report, unsigned usual)
{
    return chosen_clock(report->model, report->settings, usual);
}
