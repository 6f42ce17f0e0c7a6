/* Compares runs. Each run becomes a summary (run_summary.h), whether it is an experiment or saved
 * JSON. The summaries of two sides are matched (matching.h), and the result is shown as typed
 * tables (comparison_tables.h). */
#pragma once

#include "reports/analysis/view.h"
#include "reports/compare/regressions.h"
#include "reports/compare/series.h"
#include "reports/compare/summary_parts.h"

struct comparison_request {
    bool has_threshold;
    double threshold; /* a fraction */
    enum scaling_kind scaling;
    const char *trend_key;
};

struct comparison {
    struct comparison_request request;
    struct part_measure measure;
    side_list sides;
    char *saved_report; /* the first run that is JSON; or NULL */

    struct matching matching;         /* of the first side and the last */
    const struct total_change *whole; /* of the measure */
    regression_list regressions;
    struct trend trend; /* without points if there is none, like the next */
    struct scaling scaling;
    word_list notes;
};

/* Each word is a side, as run_paths.h reads it. Set `request` first, and free it either way. */
struct error *comparison_make(struct comparison *comparison, char *const *words, int word_count,
                              const struct groups *groups, const struct selection *selection,
                              const struct report_settings *settings);
void comparison_free(struct comparison *comparison);

/* Whether the runs have any table of this view that could be compared. */
bool comparison_has_view(const struct comparison *comparison, const struct view *view);

static inline const struct side *comparison_side(const struct comparison *comparison, bool is_new)
{
    return &comparison->sides.items[is_new ? comparison->sides.count - 1 : 0];
}
