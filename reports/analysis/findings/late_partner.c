/* Waiting in MPI that the timeline charges to code, and that no imbalance accounts for. */
#include "reports/analysis/findings/inquiry.h"
#include "reports/analysis/wait_labels.h"
#include "reports/timeline/waits/waits.h"

static const double LEAST_SHARE = 0.1, LEAST_NAMED_PART = 0.2;

enum { MOST_CAUSES = 2 };

/* Of a mean rank. Another thread's wait need not hold the rank up. */
static double on_main_thread(const struct wait_states *states, const struct wait_blame *charge)
{
    const struct wait_place *place = &states->places.items[charge->place];
    return charge->cause < FIRST_PLACE_IN_CODE
               ? 0
               : charge->seconds * place->main_threads_waiting / place->split.waiting /
                     (double)states->ranks.count;
}

/* The first places are no code, and have nothing. */
static size_t largest(const double *seconds, size_t count)
{
    size_t top = 0;
    for (size_t place = 0; place < count; place++)
        top = seconds[place] > seconds[top] ? place : top;
    return top;
}

/* Uses `by_cause` up. */
static char *causes_text(const struct wait_states *states, struct labels *labels, double *by_cause,
                         double all)
{
    char *text = xstrdup("");
    for (int named = 0; named < MOST_CAUSES; named++) {
        size_t top = largest(by_cause, states->places.count);
        if (named && by_cause[top] < LEAST_NAMED_PART * all)
            break;
        AUTO_FREE char *name = wait_place_label(labels, &states->places.items[top]);
        AUTO_FREE char *cause = formatted("%s (%.2f s)", name, by_cause[top]);
        text = reconcat(text, text, named ? " and " : "", cause, NULL);
        by_cause[top] = 0;
    }
    return text;
}

void find_late_partner(struct inquiry *inquiry)
{
    if (why_no_wait_states(inquiry->model, false))
        return;
    const struct wait_states *states = wait_states_of(inquiry->model);
    size_t count = states->places.count;
    AUTO_FREE double *by_cause = xcalloc(count, sizeof *by_cause);
    AUTO_FREE double *by_site = xcalloc(count, sizeof *by_site);
    double charged = 0;
    ARRAY_EACH (charge, states->charges) {
        double seconds = on_main_thread(states, charge);
        by_cause[charge->cause] += seconds;
        by_site[charge->place] += seconds;
        charged += seconds;
    }
    claim_waiting(inquiry, charged - states->doubtful / (double)states->ranks.count -
                               inquiry->imbalance_seconds - inquiry->mpi_explained);
    double seconds = claims_settle(inquiry, LEAST_SHARE);
    if (seconds <= 0)
        return;
    inquiry->mpi_explained += seconds;
    AUTO_LABELS struct labels labels = wait_labels_new(states);
    AUTO_FREE char *site =
        wait_place_label(&labels, &states->places.items[largest(by_site, count)]);
    AUTO_FREE char *causes = causes_text(states, &labels, by_cause, charged);
    inquiry_add(
        inquiry, "late_partner", seconds,
        "Late partners: a rank waits %.2f s, most at %s, for ranks that are still in %s, as "
        "-O waits shows; evening that work out, or overlapping it,",
        charged, site, causes);
}
