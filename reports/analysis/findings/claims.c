#include "reports/analysis/findings/inquiry.h"

void claim_function(struct inquiry *inquiry, uint32_t function, double seconds)
{
    struct claims *claims = &inquiry->claims;
    uint32_t *number = map_at(&claims->function_numbers, function, 0);
    ARRAY_NUMBERED(claims->functions, number, .pending = 0)->pending += MAX(seconds, 0);
}

void claim_work(struct inquiry *inquiry, double seconds)
{
    inquiry->claims.work += MAX(seconds, 0);
}

void claim_waiting(struct inquiry *inquiry, double seconds)
{
    inquiry->claims.waiting += MAX(seconds, 0);
}

double budget_unpromised(const struct time_budget *budget, double seconds)
{
    double beyond = MAX(seconds + budget->promised - budget->seconds, 0);
    return seconds - MIN(beyond, budget->promised);
}

static double budget_grant(const struct time_budget *budget, double seconds)
{
    return MAX(MIN(seconds, budget->seconds - budget->promised), 0);
}

double claims_settle(struct inquiry *inquiry, double least_share)
{
    struct claims *claims = &inquiry->claims;
    double work = claims->work;
    ARRAY_EACH (function, claims->functions)
        work += MAX(function->pending - function->promised, 0);
    work = budget_grant(&inquiry->work, work);
    double waiting = budget_grant(&inquiry->waiting, claims->waiting);
    bool is_granted = inquiry_matters(inquiry, work + waiting, least_share);
    ARRAY_EACH (function, claims->functions) {
        function->promised = MAX(function->promised, is_granted ? function->pending : 0);
        function->pending = 0;
    }
    claims->work = claims->waiting = 0;
    if (!is_granted)
        return 0;
    inquiry->work.promised += work;
    inquiry->waiting.promised += waiting;
    return work + waiting;
}

void claims_free(struct claims *claims)
{
    free(claims->functions.items);
    map_free(&claims->function_numbers);
}
