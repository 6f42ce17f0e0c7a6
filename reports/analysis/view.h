/* A view turns the model into tables. Each is one file in this folder, and one row in views.def.
 * Text, CSV, JSON, the page and comparisons then have it, and none of them knows it by name. */
#pragma once

#include "reports/analysis/table.h"
#include "reports/model/model.h"

/* What a view or a format must be given. */
enum output_need {
    NEEDS_LINES = 1,       /* a model by line */
    NEEDS_RANK_VALUES = 2, /* a model that keeps every rank's values */
    NEEDS_TIMELINE = 4,
    NEEDS_FOLDER = 8, /* -o names one, and there is no stream */
    NEEDS_TIME = 16,  /* a model in seconds, whatever --metric says */
    NEEDS_FILE = 32,  /* it is not for a terminal */
    NEEDS_BREAKDOWN = 64,
    NEEDS_ALL_VIEWS = 128, /* whatever model they need, unless -O names some */
};

/* The options that a view or a format acts on. Any other gets a warning. */
enum output_option {
    HEEDS_VIEW = 1 << 0,
    HEEDS_ALL_ROWS = 1 << 1,
    HEEDS_EACH_RANK = 1 << 2,
    HEEDS_COUNTED_ROWS = 1 << 3,
    HEEDS_BRIEF = 1 << 4,
    HEEDS_ROLLUP = 1 << 5,
    HEEDS_METRIC = 1 << 6,
    HEEDS_CLOCK = 1 << 7,   /* --threads all or main */
    HEEDS_THREADS = 1 << 8, /* a list of them */
    HEEDS_GROUP = 1 << 9,
    HEEDS_REGION = 1 << 10,
    HEEDS_FUNCTION = 1 << 11,
    HEEDS_RULES = 1 << 12, /* every format does, like the next */
    HEEDS_COMMON = 1 << 13,
    HEEDS_TABLE = 1 << 14,
    HEEDS_WINDOW = 1 << 15,

    HEEDS_PARTS = HEEDS_GROUP | HEEDS_REGION | HEEDS_FUNCTION,
    HEEDS_FILTERS = HEEDS_PARTS | HEEDS_THREADS,
    HEEDS_MEASURE = HEEDS_METRIC | HEEDS_CLOCK,
    HEEDS_ROWS = HEEDS_ROLLUP | HEEDS_FILTERS | HEEDS_WINDOW,
    HEEDS_STACKS = HEEDS_MEASURE | HEEDS_FILTERS | HEEDS_WINDOW,
    HEEDS_TREE = HEEDS_ROLLUP | HEEDS_STACKS,
};

enum { CLOCK_NOT_CHOSEN = CLOCK_KINDS };

/* What the user asked to see, and where. */
struct report_settings {
    ARRAY(const struct view *) views;
    bool names_views;      /* else `views` has the default */
    const char *table_key; /* from --table; or NULL */
    const char *output_path;
    unsigned clock; /* from --threads */
    bool shows_all_rows;
    bool shows_counted_rows;
    bool shows_ranks;
    bool is_brief;
};

/* What a view works on. The three models are one unless a view needs another. */
struct analysis {
    struct model *model;
    struct model *model_by_line;
    struct model *model_in_time;
    const struct report_settings *settings;
    bool is_for_programs; /* so tables without a key need not be made */
    bool is_for_people;   /* so hidden rows need not be made */
};

/* `analysis->model` is the one that the view's needs ask for. The tables may refer to the models
 * and the settings until table_keep_rows(). */
typedef void view_function(const struct analysis *analysis, table_list *tables);

struct view {
    const char *name;
    const char *alias; /* CrayPat's; or NULL */
    view_function *analyse;
    unsigned needs;
    unsigned heeds;
};

#define VIEW(name, alias, function, needs, heeds) view_function function;
#include "reports/analysis/views.def"
#undef VIEW

/* Starts with the default, and ends with a NULL name. */
extern const struct view views[];

void view_add_tables(const struct view *view, const struct analysis *analysis, table_list *tables);
table_list view_tables(const struct view *view, const struct analysis *analysis);
/* The tables of all views that are at hand, of which the listed ones make the JSON report. */
table_list listed_tables(const struct analysis *analysis);
/* Whether it can be had from the model that every report loads. */
bool view_is_at_hand(const struct view *view);

/* The clock that --threads chose, else `usual`; but another metric is taken over all threads. */
unsigned chosen_clock(const struct model *model, const struct report_settings *settings,
                      unsigned usual);
