#include "launcher/events/events.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "launcher/cli/messages.h"
#include "launcher/events/event_modifiers.h"

enum { PAPI_TIME_LIMIT_SECONDS = 60 };

/* One for each event, in memory that the child shares. */
struct lookup {
    char *name; /* without its modifiers */
    unsigned modes;
    struct event_definition definition;
};

static void ask_catalog_in_a_child(struct lookup *lookups, size_t count)
{
    pid_t helper = fork();
    if (helper == 0) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, SIGALRM);
        signal(SIGALRM, SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        alarm(PAPI_TIME_LIMIT_SECONDS);
        for (struct lookup *lookup = lookups; lookup < lookups + count; lookup++) {
            if (lookup->definition.outcome == DEFINITION_PENDING)
                event_name_resolve_with_catalog(lookup->name, &lookup->definition);
            if (lookup->definition.outcome == DEFINITION_UNKNOWN)
                event_name_suggest(lookup->name, &lookup->definition);
        }
        _exit(0);
    }
    if (helper > 0)
        waitpid(helper, NULL, 0);
}

static char *why_unavailable(const struct event_definition *definition)
{
    /* Where perf is forbidden, PAPI claims not to know the processor. */
    struct perf_event_attr clock = perf_task_clock();
    char *reason = perf_why_unavailable(&clock);
    if (reason)
        return reason;
    if (definition->outcome == DEFINITION_PENDING)
        return xstrdup("PAPI crashed or hung while looking it up");
    if (definition->outcome != DEFINITION_FOUND)
        return xstrdup(definition->remark);
    for (unsigned i = 0; !reason && i < definition->term_count; i++)
        reason = perf_why_unavailable(&definition->terms[i].event);
    return reason;
}

/* Events that share a term share its counter. MAX_COUNTERS if none is left. */
static unsigned counter_for(struct events *events, const struct perf_event_attr *event,
                            const struct event_request *request)
{
    unsigned index = 0;
    for (; index < events->counter_count; index++) {
        const struct perf_event_attr *known = &events->counters[index].event;
        if (known->type == event->type && known->config == event->config &&
            known->config1 == event->config1 && known->config2 == event->config2 &&
            known->exclude_user == event->exclude_user)
            return index;
    }
    if (index < MAX_COUNTERS)
        events->counters[events->counter_count++] =
            (struct counter){*event, request->period, request->name};
    return index;
}

static void add_event(struct events *events, const struct event_request *request,
                      const struct event_definition *definition)
{
    struct event *event = ARRAY_ADD(events->list);
    event->name = request->name;
    event->why_unavailable = why_unavailable(definition);
    if (event->why_unavailable) {
        warn("%s is not counted: %s. Time is still sampled", event->name, event->why_unavailable);
        return;
    }
    for (; event->term_count < definition->term_count; event->term_count++) {
        const struct event_term *term = &definition->terms[event->term_count];
        event->terms[event->term_count].factor = term->factor;
        event->terms[event->term_count].counter = counter_for(events, &term->event, request);
        if (event->terms[event->term_count].counter == MAX_COUNTERS)
            refuse("-E: these events need more than %d counters; ask for fewer", MAX_COUNTERS);
        if (term->event.type != PERF_TYPE_SOFTWARE &&
            access("/sys/bus/event_source/devices/cpu_atom", F_OK) == 0)
            warn("this processor has two kinds of core, and hardware events count on one only; "
                 "bind the job to its performance cores");
    }
}

static void refuse_modifiers(const char *typed, const struct error *error)
{
    if (error)
        refuse("-E %s: %s", typed, error->message);
}

static void finish_lookup(const char *typed, struct lookup *lookup)
{
    struct event_definition *definition = &lookup->definition;
    event_name_resolve_generic(lookup->name, definition);
    if (definition->outcome == DEFINITION_UNKNOWN && definition->remark[0])
        refuse("unknown event '%s'; did you mean %s?", typed, definition->remark);
    if (definition->outcome == DEFINITION_UNKNOWN)
        refuse("unknown event '%s'; 'prun --list-events' lists the events", typed);
    refuse_modifiers(
        typed,
        definition->outcome == DEFINITION_MISQUALIFIED
            ? error_new("a modifier or unit mask is unknown, wrong or missing; prun takes :u, "
                        ":k and :uk, and papi_native_avail lists a native event's own")
            : event_modifiers_apply(lookup->modes, definition));
}

void events_resolve(const struct options *options, struct events *events)
{
    const struct event_request *requests = options->events.items;
    size_t count = options->events.count, size = count * sizeof(struct lookup);
    if (!count)
        return;
    struct lookup *lookups =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (lookups == MAP_FAILED)
        xmalloc_failed(size);
    bool needs_catalog = false;
    for (size_t i = 0; i < count; i++) {
        struct lookup *lookup = &lookups[i];
        lookup->name = xstrdup(requests[i].name);
        refuse_modifiers(requests[i].name, event_modifiers_take(lookup->name, &lookup->modes));
        event_name_resolve(lookup->name, &lookup->definition);
        needs_catalog |= lookup->definition.outcome == DEFINITION_PENDING;
    }
    if (needs_catalog)
        ask_catalog_in_a_child(lookups, count);
    for (size_t i = 0; i < count; i++)
        finish_lookup(requests[i].name, &lookups[i]);
    for (size_t i = 0; i < count; i++) {
        add_event(events, &requests[i], &lookups[i].definition);
        free(lookups[i].name);
    }
    munmap(lookups, size);
}

static void print_if_available(const char *name, const char *description, void *context)
{
    (void)context;
    struct event_definition definition = {0};
    event_name_resolve(name, &definition);
    if (definition.outcome == DEFINITION_PENDING)
        event_name_resolve_with_catalog(name, &definition);
    event_name_resolve_generic(name, &definition);
    AUTO_FREE char *reason = why_unavailable(&definition);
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
