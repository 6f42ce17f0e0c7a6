/* Many tiny messages or writes, and the wait in MPI that nothing else accounts for. */
#include "base/terminal.h"
#include "reports/analysis/findings/inquiry.h"

static const double LEAST_TINY_SHARE = 0.1, LEAST_WAIT_SHARE = 0.15;
/* A longer call is waiting for something, and its size is not why. */
static const double LONGEST_TINY_CALL = 100e-6;

enum { LEAST_TINY_CALLS = 1000, LARGEST_TINY_BYTES = 1024 };

static bool is_tiny(const struct call_row *row, double ranks)
{
    return row->calls >= LEAST_TINY_CALLS * (row->group == CALLS_IO ? 1 : ranks) &&
           row->bytes > 0 && row->bytes < LARGEST_TINY_BYTES * row->calls &&
           (row->group == CALLS_IO || row->time.sum < LONGEST_TINY_CALL * row->calls);
}

static void find_tiny(struct inquiry *inquiry, enum call_group group)
{
    const struct model *model = inquiry->model;
    double ranks = (double)model->overview.ranks.count, seconds = 0, calls = 0, bytes = 0;
    const struct call_row *top = NULL;
    ARRAY_EACH (row, model->calls.by[BY_SITE].rows) {
        if (row->group != group || !is_tiny(row, ranks))
            continue;
        seconds += row->time.sum / ranks;
        calls += row->calls;
        bytes += row->bytes;
        top = !top || row->time.sum > top->time.sum ? row : top;
    }
    /* The others wait for the one rank that writes. */
    if (top && group == CALLS_IO)
        seconds = MAX(seconds, top->time.max);
    if (!top || !inquiry_matters(inquiry, seconds, LEAST_TINY_SHARE))
        return;
    const struct site *site = &model->catalog.sites.items[top->place];
    AUTO_FREE char *name = inquiry_name(inquiry, top->function);
    AUTO_FREE char *caller = site->function == NO_FUNCTION ? xstrdup("an unknown place")
                                                           : inquiry_name(inquiry, site->function);
    AUTO_FREE char *count = count_text(calls);
    bool reads = strstr(name, "read") || strstr(name, "get") || strstr(name, "scan");
    inquiry->mpi_explained += group == CALLS_MPI ? seconds : 0;
    inquiry_add(inquiry, group == CALLS_MPI ? "tiny_messages" : "tiny_io", seconds,
                "Many tiny %s: %s calls move %.0f byte%s each, most of their time in %s from %s; "
                "fewer and larger ones",
                group == CALLS_MPI ? "messages"
                : reads            ? "reads"
                                   : "writes",
                count, bytes / calls, plural((double)(long)(bytes / calls + 0.5)), name, caller);
}

void find_tiny_calls(struct inquiry *inquiry)
{
    find_tiny(inquiry, CALLS_MPI);
    find_tiny(inquiry, CALLS_IO);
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
        most_queued = MAX(most_queued, summary->times.queued);
    }
    /* A rank without a core holds up all the others. */
    double unexplained =
        mpi - inquiry->imbalance_seconds - inquiry->mpi_explained - queued - most_queued;
    uint32_t function = inquiry_top_mpi_function(inquiry);
    if (function == NO_FUNCTION || !inquiry_matters(inquiry, unexplained, LEAST_WAIT_SHARE))
        return;
    AUTO_FREE char *name = inquiry_name(inquiry, function);
    inquiry_add(inquiry, "mpi_wait", unexplained,
                "MPI wait: a rank spends %.2f s in MPI, most in %s, and whole-run imbalance does "
                "not explain it (only %.2f s): %s; removing the rest",
                mpi, name, MIN(inquiry->imbalance_seconds, mpi), likely_cause(model, mpi));
}
