/* Receives ITT's tasks, and its pause and resume. */
#include "sampler/collector/itt.h"

#include "base/table.h"
#include "sampler/collector/spans.h"

static struct itt_domain *create_domain(const char *name)
{
    struct handle *handle = handle_of(name);
    return handle ? &handle->domain : NULL;
}

static const char *text_of(const struct itt_string *name)
{
    return name && name->text ? name->text : "[unnamed]";
}

static void begin_task(const struct itt_domain *domain, struct itt_id id, struct itt_id parent,
                       const struct itt_string *name)
{
    (void)id;
    (void)parent;
    struct region_mark mark = named_mark(API_ITT, text_of(name));
    mark.domain = (uintptr_t)domain;
    find_bridge()->begin(&mark);
}

static void begin_function_task(const struct itt_domain *domain, struct itt_id id,
                                struct itt_id parent, const void *function)
{
    (void)id;
    (void)parent;
    find_bridge()->begin(&(struct region_mark){.api = API_ITT,
                                               .kind = REGION_FUNCTION,
                                               .number = (uintptr_t)function,
                                               .domain = (uintptr_t)domain});
}

static void end_task(const struct itt_domain *domain)
{
    find_bridge()->end(&(struct region_mark){.api = API_ITT, .domain = (uintptr_t)domain});
}

static struct span_id span_of(const struct itt_domain *domain, struct itt_id id)
{
    return (struct span_id){API_ITT, {(uintptr_t)domain, id.words[0], id.words[1], id.words[2]}};
}

static void begin_overlapped(const struct itt_domain *domain, struct itt_id id,
                             struct itt_id parent, const struct itt_string *name)
{
    (void)parent;
    span_begin(span_of(domain, id), text_of(name));
}

static void end_overlapped(const struct itt_domain *domain, struct itt_id id)
{
    span_end(span_of(domain, id));
}

static void pause_recording(void)
{
    switch_process_recording(false);
}

static void resume_recording(void)
{
    switch_process_recording(true);
}

static const struct {
    const char *name;
    void *function;
} receivers[] = {
    {"__itt_domain_create", (void *)create_domain},
    {"__itt_string_handle_create", (void *)handle_of},
    {"__itt_task_begin", (void *)begin_task},
    {"__itt_task_begin_fn", (void *)begin_function_task},
    {"__itt_task_end", (void *)end_task},
    {"__itt_task_begin_overlapped", (void *)begin_overlapped},
    {"__itt_task_end_overlapped", (void *)end_overlapped},
    {"__itt_pause", (void *)pause_recording},
    {"__itt_detach", (void *)pause_recording},
    {"__itt_resume", (void *)resume_recording},
};

EXPORTED void __itt_api_init(struct itt_global *global, int groups);
void __itt_api_init(struct itt_global *global, int groups)
{
    (void)groups;
    for (const struct itt_function *function = global->functions; function->name; function++) {
        *function->slot = function->without_tool;
        TABLE_EACH (receiver, receivers)
            if (strcmp(receiver->name, function->name) == 0 && find_bridge())
                *function->slot = receiver->function;
    }
    for (struct itt_domain *domain = global->domains; domain; domain = domain->next)
        domain->is_enabled = true;
}
