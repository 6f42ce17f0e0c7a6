#include "reports/analysis/findings/over_time.h"

enum { MOST_NAMED = 3 };

static const double LEAST_NAMED_SHARE = 0.15, NEARLY_ALL = 0.9;

char *largest_functions_text(const struct inquiry *inquiry, const function_times *times)
{
    double all = 0;
    ARRAY_EACH (time, *times)
        all += time->seconds;
    char *text = xstrdup(times->count ? "" : "no function that was sampled");
    for (size_t i = 0; i < MIN(times->count, MOST_NAMED); i++) {
        double share = times->items[i].seconds / all;
        if (i && share < LEAST_NAMED_SHARE)
            break;
        AUTO_FREE char *name = inquiry_name(inquiry, times->items[i].function);
        AUTO_FREE char *percent = formatted(" (%.0f%%)", 100 * share);
        text =
            reconcat(text, text, i ? " and " : "", name, share < NEARLY_ALL ? percent : "", NULL);
    }
    return text;
}
