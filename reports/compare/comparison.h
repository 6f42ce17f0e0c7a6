/* Compares runs. It works on their JSON reports, so an experiment and its saved JSON give the same
 * answer, and its result is JSON too, which every format then presents. */
#pragma once

#include "base/error.h"
#include "reports/model/groups.h"
#include "reports/model/selection.h"

enum scaling { SCALING_NONE, SCALING_STRONG, SCALING_WEAK };

struct comparison_request {
    bool has_threshold;
    double threshold; /* a fraction */
    enum scaling scaling;
    const char *trend_key;
};

/* Repeated runs of one thing. */
struct side {
    char *label;
    json_t *reports;
};

struct comparison {
    struct comparison_request request;
    ARRAY(struct side) sides;
    json_t *result;
    char *saved_report; /* the first run that is JSON; or NULL */

    /* A name need only be in one run, since code comes and goes. */
    bool filter_fits;
    struct error *filter_error; /* with the first run that it does not fit */
};

/* `word` names an experiment, a JSON report, a folder of
 * those, or several with commas between. */
struct error *comparison_read(struct comparison *comparison, const char *word,
                              const struct groups *groups, const struct selection *selection);
struct error *comparison_make(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* The `run` of a side's first report. */
static inline json_t *side_run(const struct side *side)
{
    return json_object_get(json_array_get(side->reports, 0), "run");
}
