#include "launcher/events/event_names.h"

#include <dlfcn.h>

#include "base/support.h"
#include "base/text.h"
#include "launcher/cli/installation.h"
#include "launcher/events/catalog/catalog.h"

/* PAPI may be missing, and its presets lag behind new processors, but the kernel has these on all
 * of them. */
static const struct {
    const char *preset, *perf_name;
} generic_presets[] = {{"PAPI_TOT_CYC", "cycles"},
                       {"PAPI_TOT_INS", "instructions"},
                       {"PAPI_REF_CYC", "ref-cycles"},
                       {"PAPI_BR_INS", "branches"}};

static char why_no_catalog[EVENT_TEXT_SIZE];

static const struct event_catalog *load_catalog(void)
{
    static const struct event_catalog *catalog;
    if (catalog || *why_no_catalog)
        return catalog;
    AUTO_FREE char *path = library_path(CATALOG_LIBRARY);
    void *library = dlopen(path, RTLD_LAZY);
    catalog = library ? dlsym(library, CATALOG_SYMBOL) : NULL;
    if (!catalog)
        snprintf(why_no_catalog, sizeof why_no_catalog,
                 "PAPI and libpfm do not load on this node (%.240s); install them, or use "
                 "prun's portable tarball, which has its own",
                 dlerror());
    return catalog;
}

const char *event_names_why_few(void)
{
    return load_catalog() ? NULL : why_no_catalog;
}

void event_name_resolve(const char *name, struct event_definition *definition)
{
    if (perf_event_by_name(name, &definition->terms[0].event))
        event_mean_single(definition);
    /* PAPI might drop it in silence. */
    else if (strncasecmp(name, "PAPI_", 5) == 0 && strchr(name, ':'))
        definition->outcome = DEFINITION_MISQUALIFIED;
}

void event_name_resolve_generic(const char *name, struct event_definition *definition)
{
    TABLE_EACH (generic, generic_presets)
        if (definition->outcome != DEFINITION_FOUND && strcasecmp(generic->preset, name) == 0)
            event_name_resolve(generic->perf_name, definition);
}

void event_names_each(event_visitor *visit, void *context)
{
    for (const struct perf_name *known = perf_names; known->name; known++)
        visit(known->name, "", context);
    const struct event_catalog *catalog = load_catalog();
    if (catalog)
        catalog->each(visit, context);
    else
        TABLE_EACH (generic, generic_presets)
            visit(generic->preset, generic->perf_name, context);
}

static void offer_spelling(const char *name, const char *description, void *spelling)
{
    (void)description;
    spelling_offer(spelling, name);
}

void event_name_resolve_with_catalog(const char *name, struct event_definition *definition)
{
    const struct event_catalog *catalog = load_catalog();
    if (catalog)
        catalog->resolve(name, definition);
    AUTO_FREE char *stem = xstrndup(name, strcspn(name, ":"));
    struct perf_event_attr event;
    if (definition->outcome != DEFINITION_FOUND && perf_event_by_name(stem, &event)) {
        definition->outcome = DEFINITION_MISQUALIFIED;
    } else if (!catalog) {
        definition->outcome = DEFINITION_UNAVAILABLE;
        memcpy(definition->remark, why_no_catalog, sizeof definition->remark);
    }
}

void event_name_suggest(const char *name, struct event_definition *definition)
{
    struct spelling spelling = {.typed = name};
    event_names_each(offer_spelling, &spelling);
    snprintf(definition->remark, sizeof definition->remark, "%s",
             spelling.best ? spelling.best : "");
    free(spelling.best);
}
