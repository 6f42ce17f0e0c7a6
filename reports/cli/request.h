/* prun-report's command line. */
#pragma once

#include "base/error.h"
#include "reports/cli/output.h"
#include "reports/compare/comparison.h"

#define GROUP_RULES_VARIABLE "PRUN_GROUP_RULES"

struct request {
    const struct format *format;
    struct report_settings settings;
    struct selection selection;
    struct comparison_request comparison;
    const char *groups_path;
    bool says_event; /* --event, where it could have said --metric */
    bool compares;
    bool merges;
    bool lists_groups;
    char **words; /* what follows the options */
    int word_count;
};

struct error *request_parse(int argc, char **argv, struct request *request);

/* Of the format, and of the chosen views if it shows those. */
unsigned request_needs(const struct request *request);
unsigned request_heeds(const struct request *request);
