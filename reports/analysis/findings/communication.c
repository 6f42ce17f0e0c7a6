/* Many tiny messages or writes, and the wait in MPI that nothing else accounts for. */
#include <math.h>

#include "base/terminal.h"
#include "reports/analysis/findings/inquiry.h"

static const double LEAST_TINY_SHARE = 0.1, LEAST_WAIT_SHARE = 0.15;
/* An MPI call that takes longer is waiting for another rank, so larger messages would not help. */
static const double LONGEST_TINY_CALL = 100e-6;

enum { LEAST_TINY_CALLS = 1000, LARGEST_TINY_BYTES = 1024 };

static bool is_tiny(const struct call_row *row, double ranks)
{
    return row->calls >= LEAST_TINY_CALLS * (row->group == CALLS_IO ? 1 : ranks) &&
           row->bytes > 0 && row->bytes < LARGEST_TINY_BYTES * row->calls &&
           (row->group == CALLS_IO || row->time.sum < LONGEST_TINY_CALL * row->calls);
}

struct tiny_calls {
    const struct call_row *top; /* the site with most time; NULL if there is none */
    double seconds;             /* of a mean rank */
    double calls, bytes;
};

static struct tiny_calls sum_tiny_calls(const struct model *model, enum call_group group)
{
    double ranks = (double)model->overview.ranks.count;
    struct tiny_calls tiny = {0};
    ARRAY_EACH (row, model->calls.by[BY_SITE].rows) {
        if (row->group != group || row->is_repeat || !is_tiny(row, ranks))
            continue;
        tiny.seconds += row->time.sum / ranks;
        tiny.calls += row->calls;
        tiny.bytes += row->bytes;
        tiny.top = !tiny.top || row->time.sum > tiny.top->time.sum ? row : tiny.top;
    }
    return tiny;
}

static void add_tiny(struct inquiry *inquiry, const struct tiny_calls *tiny, const char *kind,
                     const char *what, double seconds)
{
    const struct site *site = &inquiry->model->catalog.sites.items[tiny->top->place];
    AUTO_FREE char *name = inquiry_name(inquiry, tiny->top->function);
    AUTO_FREE char *caller = site->function == NO_FUNCTION ? xstrdup("an unknown place")
                                                           : inquiry_name(inquiry, site->function);
    AUTO_FREE char *count = count_text(tiny->calls);
    double size = tiny->bytes / tiny->calls;
    inquiry_add(inquiry, kind, seconds,
                "Many tiny %s: %s calls move %.0f byte%s each, most of their time in %s from %s; "
                "fewer and larger ones",
                what, count, size, plural(round(size)), name, caller);
}

void find_tiny_messages(struct inquiry *inquiry)
{
    struct tiny_calls tiny = sum_tiny_calls(inquiry->model, CALLS_MPI);
    claim_waiting(inquiry, tiny.seconds);
    double seconds = claims_settle(inquiry, LEAST_TINY_SHARE);
    if (!tiny.top || seconds <= 0)
        return;
    inquiry->mpi_explained += seconds;
    add_tiny(inquiry, &tiny, "tiny_messages", "messages", seconds);
}

void find_tiny_io(struct inquiry *inquiry)
{
    struct tiny_calls tiny = sum_tiny_calls(inquiry->model, CALLS_IO);
    if (!tiny.top)
        return;
    claim_function(inquiry, tiny.top->function, tiny.seconds);
    /* Where one rank writes for all, the others' wait for it is saved too. */
    claim_waiting(inquiry, tiny.top->time.max - tiny.seconds);
    double seconds = claims_settle(inquiry, LEAST_TINY_SHARE);
    if (seconds <= 0)
        return;
    inquiry->io_seconds = MIN(tiny.seconds, seconds);
    inquiry->io_excess = seconds - inquiry->io_seconds;
    inquiry->slowest_io_rank = tiny.top->time.max_rank;
    const char *name = model_function(inquiry->model, tiny.top->function)->name;
    bool reads = strstr(name, "read") || strstr(name, "get") || strstr(name, "scan");
    add_tiny(inquiry, &tiny, "tiny_io", reads ? "reads" : "writes", seconds);
}

static const char *likely_cause(const struct model *model, double mpi)
{
    double synced = 0;
    ARRAY_EACH (profile, model->profiles)
        if (model_function(model, profile - model->profiles.items)->group == GROUP_MPI_SYNC)
            synced += profile->charged.sum / (double)model->overview.ranks.count;
    if (synced <= 0)
        return "ranks take turns at being late, or the messages themselves are slow, which "
               "--mpi-sync and -t tell apart";
    return synced > mpi / 2
               ? "ranks take turns at being late, as the time before collectives shows"
               : "the messages themselves are slow, since ranks reach collectives together";
}

void find_mpi_wait(struct inquiry *inquiry)
{
    const struct model *model = inquiry->model;
    double ranks = (double)model->summaries.ranks.count, mpi = 0, queued = 0, most_queued = 0;
    ARRAY_EACH (summary, model->summaries.ranks) {
        mpi += summary->times.mpi / ranks;
        queued += summary->times.queued / ranks;
        most_queued = MAX(most_queued, summary->times.queued + summary->times.held_up);
    }
    uint32_t function = inquiry_top_mpi_function(inquiry);
    if (function == NO_FUNCTION)
        return;
    /* A rank without a core holds up all the others. */
    claim_waiting(inquiry,
                  mpi - inquiry->imbalance_seconds - inquiry->mpi_explained - queued - most_queued);
    double unexplained = claims_settle(inquiry, LEAST_WAIT_SHARE);
    if (unexplained <= 0)
        return;
    AUTO_FREE char *name = inquiry_name(inquiry, function);
    inquiry_add(inquiry, "mpi_wait", unexplained,
                "MPI wait: a rank spends %.2f s in MPI, most in %s, and whole-run imbalance does "
                "not explain it (only %.2f s): %s; removing the rest",
                mpi, name, MIN(inquiry->imbalance_seconds, mpi), likely_cause(model, mpi));
}
