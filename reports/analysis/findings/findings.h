/* What most likely makes the run slow, in plain sentences. A finding needs evidence beyond sampling
 * noise, and a saving of a twentieth of the run or more. No second is promised by two findings. */
#pragma once

#include "reports/model/model.h"

struct finding {
    const char *kind;
    char *text;
    double seconds;   /* that mending it could save; 0 if that is not known */
    bool comes_first; /* since it distorts what the others say */
};

typedef ARRAY(struct finding) finding_list;

/* They are not in a filtered model. */
bool findings_are_sought(const struct model *model);
/* At most five: a lack of cores, and then the largest saving first. */
finding_list findings_of(const struct model *model);
void findings_free(finding_list *findings);
