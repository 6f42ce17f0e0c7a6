#include "reports/model/overview.h"

#include <math.h>

#include "base/signal_name.h"

/* Past this, notes that differ on every rank would only bury the report. */
enum { MOST_NOTES = 64 };

const char *fact_text(const json_t *facts, const char *key)
{
    const char *text = json_string_value(json_object_get(facts, key));
    return text ? text : "";
}

double fact_number(const json_t *facts, const char *key)
{
    double number = json_number_value(json_object_get(facts, key));
    return number > -1e30 && number < 1e30 ? number : 0;
}

struct rank_note *rank_notes_find(rank_notes *notes, const char *text)
{
    struct rank_note *note = NULL;
    ARRAY_EACH (known, *notes)
        if (strcmp(known->text, text) == 0 || known == notes->items + MOST_NOTES)
            note = note ? note : known;
    if (!note) {
        note = ARRAY_ADD(*notes);
        note->text = xstrdup(notes->count > MOST_NOTES ? "others" : text);
    }
    return note;
}

struct rank_note *rank_notes_add(rank_notes *notes, const char *text, unsigned rank)
{
    struct rank_note *note = rank_notes_find(notes, text);
    if (!note->ranks.count || note->ranks.items[note->ranks.count - 1].last != rank)
        rank_set_append(&note->ranks, rank);
    return note;
}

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

int overview_find_event(const struct overview *overview, const char *name)
{
    ARRAY_EACH (event, overview->events)
        if (name && strcasecmp(event->name, name) == 0)
            return (int)(event - overview->events.items);
    return -1;
}

struct overview_event *overview_event_named(struct overview *overview, const char *name)
{
    ARRAY_EACH (event, overview->events)
        if (strcmp(event->name, name) == 0)
            return event;
    if (overview->events.count == MAX_COUNTERS)
        return NULL;
    struct overview_event *event = ARRAY_ADD(overview->events);
    *event = (struct overview_event){.name = xstrdup(name), .least_running_share = 1};
    return event;
}

/* The counter that a term of an event names, or NULL. */
static const json_t *counter_of(const json_t *facts, const json_t *term, size_t *number)
{
    *number = json_integer_value(json_object_get(term, "counter"));
    return *number < MAX_COUNTERS ? json_array_get(json_object_get(facts, "counters"), *number)
                                  : NULL;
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
        if (!(counter = counter_of(facts, term, &number)))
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

void overview_event_factors(const struct overview *overview, const json_t *facts,
                            event_factors factors)
{
    memset(factors, 0, sizeof(event_factors));
    size_t index, at, number;
    const json_t *recorded, *term;
    json_array_foreach (json_object_get(facts, "events"), index, recorded) {
        int event = overview_find_event(overview, fact_text(recorded, "name"));
        json_array_foreach (json_object_get(recorded, "terms"), at, term)
            if (event >= 0 && !*fact_text(recorded, "reason") && counter_of(facts, term, &number))
                factors[number][event] += fact_number(term, "factor");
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

void overview_add_rank(struct overview *overview, unsigned rank, json_t *facts)
{
    if (!overview->first) {
        overview->first = json_incref(facts);
        overview->start = fact_number(facts, "start");
    }
    *ARRAY_ADD(overview->ranks) = rank;
    overview->start = MIN(overview->start, fact_number(facts, "start"));
    overview->lost_samples += fact_number(facts, "lost_samples");
    overview->skipped_samples += fact_number(facts, "skipped_samples");
    word_table_add(&overview->hosts, fact_text(facts, "host"));
    add_timeline(overview, json_object_get(facts, "timeline"));
    spread_add(&overview->paused, &overview->ranks, fact_number(facts, "paused_seconds"));
    spread_add(&overview->wall, &overview->ranks, fact_number(facts, "wall_seconds"));
    spread_add(&overview->threads, &overview->ranks, fact_number(facts, "threads"));
    spread_add(&overview->peak_memory, &overview->ranks, fact_number(facts, "peak_memory_bytes"));
    rank_notes_add(&overview->injections, fact_text(facts, "injection"), rank);
    rank_notes_add(&overview->affinities, fact_text(facts, "affinity"), rank);
    add_ending(overview, rank, facts);
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(facts, "warnings"), index, item)
        if (json_is_string(item))
            rank_notes_add(&overview->warnings, json_string_value(item), rank);
    spread_add(&overview->heap_peak, &overview->ranks, fact_number(facts, "heap_peak_bytes"));
    json_array_foreach (json_object_get(facts, "groups"), index, item)
        for (int group = 0; json_is_string(item) && group < CALL_GROUP_COUNT; group++)
            overview->call_groups |= (strcmp(json_string_value(item), call_group_name(group)) == 0)
                                     << group;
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

bool overview_has_group(const struct overview *overview, enum call_group group)
{
    return overview->call_groups >> group & 1;
}

bool event_is_scaled(const struct overview_event *event)
{
    return event->least_running_share < 0.999;
}

double event_sampled_share(const struct overview_event *event)
{
    return event->magnitude > 0 ? 1 - event->unsampled / event->magnitude : 1;
}

bool overview_is_complete(const struct overview *overview)
{
    return !overview->missing.count && !overview->damaged.count &&
           overview->ranks_ended == overview->ranks.count;
}

static void rank_notes_free(rank_notes *notes)
{
    ARRAY_EACH (note, *notes) {
        free(note->text);
        free(note->ranks.items);
        json_decref(note->details);
    }
    free(notes->items);
}

void overview_free(struct overview *overview)
{
    ARRAY_EACH (event, overview->events) {
        free(event->name);
        free(event->reason);
    }
    json_decref(overview->first);
    word_table_free(&overview->hosts);
    rank_notes_free(&overview->damaged);
    rank_notes_free(&overview->endings);
    rank_notes_free(&overview->warnings);
    rank_notes_free(&overview->injections);
    rank_notes_free(&overview->affinities);
    free(overview->events.items);
    free(overview->ranks.items);
    free(overview->missing.items);
}
