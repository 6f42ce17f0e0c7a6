/* The formats and the text views: each is one file over the model, and one row in output.c. */
#pragma once

#include "reports/model/model.h"

enum { CLOCK_NOT_CHOSEN = CLOCK_KINDS };

struct report_settings {
    const struct format *format;
    ARRAY(const struct view *) views;
    const char *output_path;
    unsigned clock; /* from --threads */
    bool shows_all_rows;
    bool shows_counted_rows;
    bool shows_ranks;
    bool is_brief;
};

enum output_need {
    NEEDS_LINES = 1,       /* a model by line */
    NEEDS_RANK_VALUES = 2, /* a model that keeps every rank's values */
    NEEDS_TIMELINE = 4,
    NEEDS_FOLDER = 8, /* -o names one, and there is no stream */
    NEEDS_TIME = 16,  /* it cannot show an event in time's place */
    NEEDS_FILE = 32,  /* it is not for a terminal */
};

/* The options that a format or a view acts on. Any other gets a warning. */
enum output_option {
    HEEDS_VIEW = 1 << 0,
    HEEDS_ALL_ROWS = 1 << 1,
    HEEDS_EACH_RANK = 1 << 2,
    HEEDS_COUNTED_ROWS = 1 << 3,
    HEEDS_BRIEF = 1 << 4,
    HEEDS_ROLLUP = 1 << 5,
    HEEDS_EVENT = 1 << 6,
    HEEDS_CLOCK = 1 << 7,   /* --threads all or main */
    HEEDS_THREADS = 1 << 8, /* a list of them */
    HEEDS_GROUP = 1 << 9,
    HEEDS_REGION = 1 << 10,
    HEEDS_FUNCTION = 1 << 11,
    HEEDS_RULES = 1 << 12, /* every format does, like the next */
    HEEDS_COMMON = 1 << 13,

    HEEDS_PARTS = HEEDS_GROUP | HEEDS_REGION | HEEDS_FUNCTION,
    HEEDS_FILTERS = HEEDS_PARTS | HEEDS_THREADS,
    HEEDS_MEASURE = HEEDS_EVENT | HEEDS_CLOCK,
};

struct report {
    FILE *out;
    struct model *model;
    struct model *model_by_line; /* for the views that need one */
    const struct report_settings *settings;
};

struct view {
    const char *name;
    const char *alias; /* CrayPat's; or NULL */
    void (*write)(const struct report *report, const struct view *view);
    const char *json_path; /* of the rows that are its CSV; or NULL */
    unsigned needs;
    unsigned heeds;
    const char *comparison_key; /* of the rows that are its CSV in a comparison; or NULL */
};

struct comparison;

struct format {
    const char *name;
    struct error *(*write)(const struct report *report);
    void (*write_comparison)(FILE *out, const struct comparison *comparison,
                             const struct report_settings *settings); /* may be NULL */
    unsigned needs;
    unsigned heeds;
    unsigned views_may_heed;
    unsigned comparison_heeds;
};

/* Each ends with a NULL name, and starts with the default. */
extern const struct format output_formats[];
extern const struct view output_views[];

/* The clock that --threads chose, else `usual`; but an event is counted over all threads. */
unsigned report_clock(const struct report *report, unsigned usual);

#define DECLARE_FORMAT(name) struct error *write_##name(const struct report *report)
DECLARE_FORMAT(text);
DECLARE_FORMAT(json);
DECLARE_FORMAT(folded);
DECLARE_FORMAT(csv);
DECLARE_FORMAT(html);
DECLARE_FORMAT(pprof);
DECLARE_FORMAT(cali);
DECLARE_FORMAT(hatchet);
DECLARE_FORMAT(chrome);
DECLARE_FORMAT(otf2);

#define DECLARE_COMPARISON(name)                                                   \
    void write_##name##_comparison(FILE *out, const struct comparison *comparison, \
                                   const struct report_settings *settings)
DECLARE_COMPARISON(text);
DECLARE_COMPARISON(json);
DECLARE_COMPARISON(csv);
DECLARE_COMPARISON(html);

#define DECLARE_VIEW(name) \
    void write_##name##_view(const struct report *report, const struct view *view)
DECLARE_VIEW(profile);
DECLARE_VIEW(calltree);
DECLARE_VIEW(callers);
DECLARE_VIEW(lines);
DECLARE_VIEW(load_balance);
DECLARE_VIEW(runtime_report);
DECLARE_VIEW(events);
DECLARE_VIEW(calls);
DECLARE_VIEW(counters);
DECLARE_VIEW(threads);
DECLARE_VIEW(now);

/* The top rows of each group's calls, for the default view. */
void write_call_summaries(FILE *out, const struct model *model);
