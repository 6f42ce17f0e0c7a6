#include "launcher/events.h"

#include <sys/mman.h>
#include <sys/wait.h>

#include "launcher/messages.h"

enum { PAPI_TIME_LIMIT_SECONDS = 60 };

static void ask_catalog_in_a_child(const struct options *options, struct event_meaning *meanings)
{
    pid_t helper = fork();
    if (helper == 0) {
        alarm(PAPI_TIME_LIMIT_SECONDS);
        for (size_t i = 0; i < options->events.count; i++) {
            if (meanings[i].outcome == MEANING_PENDING)
                event_name_resolve_with_catalog(options->events.items[i].name, &meanings[i]);
            if (meanings[i].outcome == MEANING_UNKNOWN)
                event_name_suggest(options->events.items[i].name, &meanings[i]);
        }
        _exit(0);
    }
    if (helper > 0)
        waitpid(helper, NULL, 0);
}

static char *why_unavailable(const struct event_meaning *meaning)
{
    /* Where perf is forbidden, PAPI claims not to know the processor. */
    struct perf_event_attr clock = perf_task_clock();
    char *reason = perf_why_unavailable(&clock);
    if (reason)
        return reason;
    if (meaning->outcome == MEANING_PENDING)
        return xstrdup("PAPI crashed or hung while looking it up");
    if (meaning->outcome != MEANING_FOUND)
        return xstrdup(meaning->remark);
    for (unsigned i = 0; !reason && i < meaning->term_count; i++)
        reason = perf_why_unavailable(&meaning->terms[i].event);
    return reason;
}

/* Events that share a term share its counter. MAX_COUNTERS if none is left. */
static unsigned counter_for(struct events *events, const struct perf_event_attr *event,
                            uint64_t period)
{
    unsigned index = 0;
    for (; index < events->counter_count; index++) {
        const struct perf_event_attr *known = &events->counters[index].event;
        if (known->type == event->type && known->config == event->config &&
            known->config1 == event->config1 && known->config2 == event->config2)
            return index;
    }
    if (index < MAX_COUNTERS)
        events->counters[events->counter_count++] = (struct counter){*event, period};
    return index;
}

static void add_event(struct events *events, const struct event_request *request,
                      const struct event_meaning *meaning)
{
    struct event *event = ARRAY_ADD(events->list);
    event->name = request->name;
    event->why_unavailable = why_unavailable(meaning);
    if (event->why_unavailable) {
        warn("%s is not counted: %s. Time is still sampled", event->name, event->why_unavailable);
        return;
    }
    for (; event->term_count < meaning->term_count; event->term_count++) {
        const struct event_term *term = &meaning->terms[event->term_count];
        event->terms[event->term_count].factor = term->factor;
        event->terms[event->term_count].counter =
            counter_for(events, &term->event, request->period);
        if (event->terms[event->term_count].counter == MAX_COUNTERS)
            refuse("-E: these events need more than %d counters; ask for fewer", MAX_COUNTERS);
        if (term->event.type != PERF_TYPE_SOFTWARE &&
            access("/sys/bus/event_source/devices/cpu_atom", F_OK) == 0)
            warn("this processor has two kinds of core, and hardware events count on one only; "
                 "bind the job to its performance cores");
    }
}

void events_resolve(const struct options *options, struct events *events)
{
    size_t count = options->events.count, size = count * sizeof(struct event_meaning);
    if (!count)
        return;
    struct event_meaning *meanings =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (meanings == MAP_FAILED)
        xmalloc_failed(size);
    bool needs_catalog = false;
    for (size_t i = 0; i < count; i++) {
        event_name_resolve(options->events.items[i].name, &meanings[i]);
        needs_catalog |= meanings[i].outcome == MEANING_PENDING;
    }
    if (needs_catalog)
        ask_catalog_in_a_child(options, meanings);
    for (size_t i = 0; i < count; i++) {
        const char *name = options->events.items[i].name;
        event_name_resolve_generic(name, &meanings[i]);
        if (meanings[i].outcome == MEANING_UNKNOWN && meanings[i].remark[0])
            refuse("unknown event '%s'; did you mean %s?", name, meanings[i].remark);
        if (meanings[i].outcome == MEANING_UNKNOWN)
            refuse("unknown event '%s'; 'prun --list-events' lists the events", name);
    }
    for (size_t i = 0; i < count; i++)
        add_event(events, &options->events.items[i], &meanings[i]);
    munmap(meanings, size);
}

static void print_if_available(const char *name, const char *description, void *context)
{
    (void)context;
    struct event_meaning meaning = {0};
    event_name_resolve(name, &meaning);
    if (meaning.outcome == MEANING_PENDING)
        event_name_resolve_with_catalog(name, &meaning);
    event_name_resolve_generic(name, &meaning);
    AUTO_FREE char *reason = why_unavailable(&meaning);
    /* libpfm describes perf's own events by their constants, which says nothing new. */
    if (!reason && *description && !starts_with(description, "PERF_COUNT"))
        printf("%-40s %.*s\n", name, (int)MIN(strcspn(description, "\n"), 100), description);
    else if (!reason)
        puts(name);
}

void events_print_available(void)
{
    event_names_each(print_if_available, NULL);
    struct perf_event_attr cycles = {.type = PERF_TYPE_HARDWARE};
    AUTO_FREE char *reason = perf_why_unavailable(&cycles);
    fflush(stdout);
    if (reason)
        say("no hardware event is listed: %s", reason);
    if (event_names_why_few())
        say("only the kernel's own events are listed: %s", event_names_why_few());
}
