/* Time in imports, and threads that queue for the GIL. */
#include "reports/analysis/findings/inquiry.h"
#include "reports/analysis/python_sums.h"
#include "reports/model/python_code.h"

static const double LEAST_SHARE = 0.1, LEAST_IMPORT_SECONDS = 0.3, LEAST_PACKAGE_SHARE = 0.1;

/* Threads also wait for it now and then because its holder has lost its core. */
static const double LEAST_GIL_SECONDS = 0.2;

enum { MOST_PACKAGES = 3 };

/* The wait for a core has a finding of its own. */
static double seconds_with_core(const struct inquiry *inquiry, const struct python_sum *sum)
{
    return (sum->total - sum->seconds[WAITING_FOR_CORE] - sum->seconds[WAITING_FOR_GIL]) /
           (double)inquiry->model->summaries.ranks.count;
}

/* It empties the sums that it names. */
static char *packages_text(const struct inquiry *inquiry, python_sums sums,
                           const struct python_sum *imports)
{
    char *text = xstrdup("");
    for (int named = 0; named < MOST_PACKAGES; named++) {
        struct python_sum *top = NULL;
        double most = LEAST_PACKAGE_SHARE * seconds_with_core(inquiry, imports);
        ARRAY_EACH (sum, sums)
            if (sum->parent == 1 + (imports - sums.items) && seconds_with_core(inquiry, sum) > most)
                most = seconds_with_core(inquiry, top = sum);
        if (!top)
            break;
        AUTO_FREE char *package = formatted("%s (%.2f s)", top->name, most);
        text = reconcat(text, text, named ? " and " : ", most in ", package, NULL);
        top->total = 0;
    }
    return text;
}

static void examine_imports(struct inquiry *inquiry, python_sums sums,
                            const struct python_sum *imports, uint32_t row)
{
    double whole = seconds_with_core(inquiry, imports);
    double blocked =
        imports->seconds[BLOCKED_OTHERWISE] / (double)inquiry->model->summaries.ranks.count;
    if (whole < LEAST_IMPORT_SECONDS)
        return;
    claim_function(inquiry, row, whole);
    double seconds = claims_settle(inquiry, LEAST_SHARE);
    if (seconds <= 0)
        return;
    AUTO_FREE char *packages = packages_text(inquiry, sums, imports);
    inquiry_add(inquiry, "imports", seconds, "Imports: loading modules takes %.2f s%s%s", whole,
                packages,
                blocked > whole / 2
                    ? ", and is mostly blocked, as by a shared file system; packages on a local "
                      "disk or in one image"
                    : "; importing less, or doing less at a module's top level,");
}

void find_slow_imports(struct inquiry *inquiry)
{
    uint32_t row = NO_FUNCTION;
    ARRAY_EACH (function, inquiry->model->catalog.functions)
        if (function_is_row(function, IMPORTS_NAME))
            row = function - inquiry->model->catalog.functions.items;
    python_sums sums = python_sums_of(inquiry->model, BY_PYTHON_FUNCTION, true);
    ARRAY_EACH (sum, sums)
        if (sum->name && !sum->parent)
            examine_imports(inquiry, sums, sum, row);
    python_sums_free(&sums);
}

void find_gil_queue(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    double ranks = (double)model->summaries.ranks.count, lost = 0, waiting = 0;
    ARRAY_EACH (summary, model->summaries.ranks)
        lost += summary->times.contention.lost_to_gil / ranks;
    if (lost < LEAST_GIL_SECONDS)
        return;
    claim_work(inquiry, lost);
    double seconds = claims_settle(inquiry, LEAST_SHARE);
    if (seconds <= 0)
        return;
    python_sums sums = python_sums_of(model, BY_PYTHON_FUNCTION, false);
    const struct python_sum *top = NULL;
    double most = 0;
    ARRAY_EACH (sum, sums) {
        double gil = sum->seconds[WAITING_FOR_GIL];
        /* As for a thread: where little is computed, the wait costs little. */
        double weight = MIN(gil, sum->seconds[IN_INTERPRETER] + sum->seconds[IN_NATIVE_CODE]);
        waiting += sum->parent ? 0 : gil / ranks;
        if (!sum->parent && (!top || weight > most)) {
            top = sum;
            most = weight;
        }
    }
    if (top) {
        AUTO_FREE char *name =
            top->name ? xstrdup(top->name) : inquiry_name(inquiry, top->site.function);
        inquiry_add(inquiry, "gil", seconds,
                    "Threads queue for the GIL: they wait for %.2f s in all, and take turns mostly "
                    "in %s; with a core for each, processes or compiled code that releases it",
                    waiting, name);
    }
    python_sums_free(&sums);
}
