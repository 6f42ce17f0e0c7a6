/* The formats and the text views: each is one file over the model, and one row in output.c. */
#pragma once

#include "reports/model.h"

struct report_settings {
    const struct output *format;
    const struct output *view;
    bool shows_all_rows;
    bool is_brief;
    bool main_thread_only;
};

struct output {
    const char *name;
    void (*write)(FILE *out, const struct model *model, const struct report_settings *settings);
};

/* Each ends with a NULL name, and starts with the default. */
extern const struct output output_formats[];
extern const struct output output_views[];

void write_text(FILE *out, const struct model *model, const struct report_settings *settings);
void write_json(FILE *out, const struct model *model, const struct report_settings *settings);
void write_folded(FILE *out, const struct model *model, const struct report_settings *settings);

void write_calls_view(FILE *out, const struct model *model, const struct report_settings *settings);
void write_counters_view(FILE *out, const struct model *model,
                         const struct report_settings *settings);
void write_threads_view(FILE *out, const struct model *model,
                        const struct report_settings *settings);
void write_now_view(FILE *out, const struct model *model, const struct report_settings *settings);
/* The top rows of each group's calls, for the default view. */
void write_call_summaries(FILE *out, const struct model *model);
void write_profile_view(FILE *out, const struct model *model,
                        const struct report_settings *settings);
