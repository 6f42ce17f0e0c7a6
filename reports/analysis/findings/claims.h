/* Keeps findings from counting the same seconds twice. A finding says whose seconds it would save,
 * and is granted those that no earlier one has:
 *
 *     claim_function(inquiry, function, seconds);
 *     double granted = claims_settle(inquiry, LEAST_SHARE);
 *     if (granted > 0)
 *         inquiry_add(inquiry, "kind", granted, "Title: what is wrong; the remedy");
 *
 * All seconds are wall time of the mean rank's main thread. */
#pragma once

#include "base/map.h"
#include "base/support.h"

/* A part of that time. */
struct time_budget {
    double seconds;
    double promised;
};

struct function_claim {
    double promised;
    double pending;
};

/* Those that are not settled yet, and all that were made on each function. */
struct claims {
    double work;
    double waiting;
    ARRAY(struct function_claim) functions;
    struct map function_numbers;
};

struct inquiry;

/* Work in this function. Two findings about one function are taken to mean the same seconds. */
void claim_function(struct inquiry *inquiry, uint32_t function, double seconds);
/* Work that has no function to name. */
void claim_work(struct inquiry *inquiry, double seconds);
/* Waiting: for other ranks, for messages or for a core. */
void claim_waiting(struct inquiry *inquiry, double seconds);

/* Grants what is left of the claims since the last call, and returns its sum. If that is under
 * `least_share` of the run, it grants nothing and returns 0. */
double claims_settle(struct inquiry *inquiry, double least_share);

/* `seconds`, less those that earlier findings must have promised already. */
double budget_unpromised(const struct time_budget *budget, double seconds);

void claims_free(struct claims *claims);
