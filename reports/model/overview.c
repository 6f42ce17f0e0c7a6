#include "reports/model/overview.h"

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
    return number > -LARGEST_FACT && number < LARGEST_FACT ? number : 0;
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

const json_t *event_term_counter(const json_t *facts, const json_t *term, size_t *number)
{
    *number = json_integer_value(json_object_get(term, "counter"));
    return *number < MAX_COUNTERS ? json_array_get(json_object_get(facts, "counters"), *number)
                                  : NULL;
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
            if (event >= 0 && !*fact_text(recorded, "reason") &&
                event_term_counter(facts, term, &number))
                factors[number][event] += fact_number(term, "factor");
    }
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
    measures_free(&overview->measures);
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
