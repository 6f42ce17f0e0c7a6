/* Whom the members of one collective waited for: each for the last that came before it left.
 *
 * In a blocking one, a member waits at most its time there less the least time of any member. Where
 * none can leave before all have entered, they leave together, so no common clock is needed. */
#pragma once

#include "reports/timeline/waits/operations.h"

typedef ARRAY(struct operation *) operation_list;

/* All have been completed. */
void collective_find_partners(const operation_list *members, bool clocks_are_known);
