#include "reports/merge/rank_facts.h"

#include <math.h>

#include "base/signal_name.h"
#include "format/device_work.h"
#include "reports/merge/call_kinds.h"

static void add_ending(struct overview *overview, unsigned rank, const json_t *facts)
{
    bool ended = json_is_true(json_object_get(facts, "ended"));
    int signal_number = (int)(json_integer_value(json_object_get(facts, "signal")) & 0xff);
    int code = (int)(json_integer_value(json_object_get(facts, "exit_code")) & 0xff);
    AUTO_FREE char *text =
        json_is_true(json_object_get(facts, "prun_killed"))
            ? xstrdup("killed by SIGKILL, together with prun")
        : !ended ? xstrdup("still running, or killed together with prun; shown as last saved")
        : !signal_number             ? formatted("exited with status %d", code)
        : signal_name(signal_number) ? formatted("killed by %s", signal_name(signal_number))
                                     : formatted("killed by signal %d", signal_number);
    if (json_is_integer(json_object_get(facts, "mpi_abort"))) {
        free(text);
        text = formatted("called MPI_Abort with code %.0f", fact_number(facts, "mpi_abort"));
    }
    struct rank_note *note = rank_notes_add(&overview->endings, text, rank);
    if (!note->details)
        note->details =
            json_pack("{sb so so}", "ended", ended, "exit_code",
                      ended && !signal_number ? json_integer(code) : json_null(), "signal",
                      ended && signal_number ? json_integer(signal_number) : json_null());
    overview->ranks_ended += ended;
}

static void add_event(struct overview *overview, const json_t *facts, const json_t *recorded)
{
    struct overview_event *event = overview_event_named(overview, fact_text(recorded, "name"));
    const char *reason = fact_text(recorded, "reason");
    if (event && *reason && !event->reason)
        event->reason = xstrdup(reason);
    if (!event || *reason)
        return;
    event->counting_ranks++;
    size_t index, number;
    const json_t *term, *counter;
    json_array_foreach (json_object_get(recorded, "terms"), index, term) {
        if (!(counter = event_term_counter(facts, term, &number)))
            continue;
        event->total += fact_number(term, "factor") * fact_number(counter, "total");
        event->least_running_share =
            MIN(event->least_running_share, fact_number(counter, "running_share"));
        event->most_throttled_share =
            MAX(event->most_throttled_share, fact_number(counter, "throttled_share"));
        double magnitude = fabs(fact_number(term, "factor") * fact_number(counter, "total"));
        event->magnitude += magnitude;
        if (json_object_get(counter, "sampled_share"))
            event->unsampled += magnitude * (1 - fact_number(counter, "sampled_share"));
    }
}

static void add_timeline(struct overview *overview, const json_t *facts)
{
    if (!json_is_object(facts))
        return;
    overview->timeline.ranks++;
    overview->timeline.bytes += fact_number(facts, "bytes");
    overview->timeline.clock_error =
        MAX(overview->timeline.clock_error, fact_number(facts, "clock_error"));
    overview->timeline.has_unknown_clock |= !json_is_number(json_object_get(facts, "clock_error"));
    overview->timeline.is_thinned |= json_is_number(json_object_get(facts, "thinned_after")) ||
                                     json_is_true(json_object_get(facts, "stopped"));
}

double rank_end_date(const json_t *facts)
{
    return json_object_get(facts, "end")
               ? fact_number(facts, "end")
               : fact_number(facts, "start") + fact_number(facts, "wall_seconds");
}

double rank_mpi_end_date(const json_t *facts)
{
    return json_is_number(json_object_get(facts, MPI_END_FACT)) ? fact_number(facts, MPI_END_FACT)
                                                                : rank_end_date(facts);
}

void overview_add_rank(struct overview *overview, unsigned rank, const struct profile *profile)
{
    json_t *facts = profile->facts;
    if (!overview->first)
        overview->first = json_incref(facts);
    *ARRAY_ADD(overview->ranks) = rank;
    overview->start = MIN(overview->start, fact_number(facts, "start"));
    overview->end = MAX(overview->end, rank_end_date(facts));
    overview->longest_epoch_ns = MAX(overview->longest_epoch_ns,
                                     profile->epochs.count ? (double)profile->epochs.length_ns : 0);
    word_table_add(&overview->hosts, fact_text(facts, "host"));
    add_timeline(overview, json_object_get(facts, "timeline"));
    spread_add(&overview->paused, &overview->ranks, fact_number(facts, "paused_seconds"));
    spread_add(&overview->wall, &overview->ranks, fact_number(facts, "wall_seconds"));
    rank_notes_add(&overview->injections, fact_text(facts, "injection"), rank);
    rank_notes_add(&overview->affinities, fact_text(facts, "affinity"), rank);
    add_ending(overview, rank, facts);
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(facts, "warnings"), index, item)
        if (json_is_string(item))
            rank_notes_add(&overview->warnings, json_string_value(item), rank);
    overview->call_groups |= call_groups_of(facts);
    overview->watches_devices |= facts_name_group(facts, DEVICE_GROUP_NAME);
    json_array_foreach (json_object_get(facts, "events"), index, item)
        add_event(overview, facts, item);
}

void overview_find_missing(struct overview *overview, const rank_list *present,
                           const rank_set *wanted)
{
    double stated = fact_number(overview->first, "ranks");
    bool size_is_known = stated >= 1 && stated <= MAX_RANKS;
    unsigned size = size_is_known ? (unsigned)stated : present->items[present->count - 1] + 1;
    rank_set selected = {0};
    if (!rank_set_parse(fact_text(overview->first, "selected_ranks"), &selected)) {
        selected.count = 0;
        *ARRAY_ADD(selected) = (struct rank_range){0, size - 1, 1};
    }
    AUTO_FREE bool *absent = xcalloc(size, sizeof *absent);
    size_t work = 0;
    ARRAY_EACH (range, selected)
        for (unsigned rank = range->first;
             rank <= MIN(range->last, size - 1) && work++ < 4UL * size; rank += range->stride) {
            if (absent[rank] || (wanted->count && !rank_set_contains(wanted, rank)))
                continue;
            overview->ranks_expected += size_is_known;
            absent[rank] = true;
        }
    ARRAY_EACH (rank, *present)
        if (*rank < size)
            absent[*rank] = false;
    for (bool *at = absent; (at = memchr(at, true, absent + size - at)); at++)
        rank_set_append(&overview->missing, at - absent);
    free(selected.items);
}
