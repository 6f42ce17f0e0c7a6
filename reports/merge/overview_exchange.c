#include "reports/merge/exchange_values.h"

static void exchange_notes(struct exchange *x, rank_notes *notes)
{
    EXCHANGE_EACH(x, i, notes->count)
    {
        AUTO_FREE char *text = exchange_text(x, GIVEN(x, notes->items[i].text));
        struct rank_note *note = x->is_writing ? &notes->items[i] : rank_notes_find(notes, text);
        exchange_rank_set(x, &note->ranks);
        exchange_json(x, &note->details);
    }
}

static void exchange_count(struct exchange *x, size_t *sum)
{
    size_t count = exchange_number(x, *sum, (uint64_t)MAX_RANKS * MAX_COUNTERS);
    *sum += x->is_writing ? 0 : count;
}

static void exchange_event_list(struct exchange *x, struct overview *overview)
{
    EXCHANGE_EACH(x, i, overview->events.count)
    {
        AUTO_FREE char *name = exchange_text(x, GIVEN(x, overview->events.items[i].name));
        struct overview_event *event = overview_event_named(overview, name);
        if ((x->in.failed |= !event || i == MAX_COUNTERS))
            return;
        x->events[x->event_count++] = event - overview->events.items;
        AUTO_FREE char *reason = exchange_text(x, event->reason);
        if (*reason && !event->reason)
            event->reason = xstrdup(reason);
        exchange_count(x, &event->counting_ranks);
        exchange_sum(x, &event->total);
        double share = exchange_real(x, event->least_running_share);
        event->least_running_share = MIN(event->least_running_share, share);
        exchange_max(x, &event->most_throttled_share);
        exchange_sum(x, &event->magnitude);
        exchange_sum(x, &event->unsampled);
    }
}

void exchange_overview(struct exchange *x, struct overview *overview)
{
    exchange_ranks(x, &overview->ranks);
    exchange_json(x, &overview->first);
    double start = exchange_real(x, overview->start);
    if (overview->ranks.count > x->ranks_before)
        overview->start = x->ranks_before ? MIN(overview->start, start) : start;
    EXCHANGE_EACH(x, i, overview->hosts.words.count)
    {
        AUTO_FREE char *host = exchange_text(x, GIVEN(x, overview->hosts.words.items[i]));
        word_table_add(&overview->hosts, host);
    }
    rank_notes *const lists[] = {&overview->damaged, &overview->endings, &overview->warnings,
                                 &overview->injections, &overview->affinities};
    TABLE_EACH (notes, lists)
        exchange_notes(x, *notes);
    struct spread *const spreads[] = {&overview->wall, &overview->paused, &overview->threads,
                                      &overview->peak_memory, &overview->heap_peak};
    TABLE_EACH (spread, spreads)
        exchange_spread(x, *spread);
    exchange_count(x, &overview->ranks_ended);
    overview->call_groups |= exchange_number(x, overview->call_groups, 1 << CALL_GROUP_COUNT);
    exchange_sum(x, &overview->lost_samples);
    exchange_sum(x, &overview->skipped_samples);
    exchange_count(x, &overview->timeline.ranks);
    exchange_sum(x, &overview->timeline.bytes);
    exchange_max(x, &overview->timeline.clock_error);
    exchange_flag(x, &overview->timeline.has_unknown_clock);
    exchange_flag(x, &overview->timeline.is_thinned);
    exchange_event_list(x, overview);
}
