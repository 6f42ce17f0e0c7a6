#include "launcher/events/catalog/catalog.h"

#include <ctype.h>
#include <papi.h>

#include "base/support.h"
#include "launcher/events/catalog/formula.h"
#include "launcher/events/catalog/native_events.h"

static void leave_undefined(struct event_definition *definition, const char *reason)
{
    definition->outcome = DEFINITION_UNAVAILABLE;
    snprintf(definition->remark, sizeof definition->remark, "%s", reason);
}

static bool start_papi(void)
{
    return PAPI_is_initialized() || PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT;
}

static void each(event_visitor *visit, void *context)
{
    static const int families[] = {(int)PAPI_PRESET_MASK, PAPI_UE_MASK};
    /* Not through PAPI's CPU component, which is off on a processor newer than PAPI. */
    native_events_each(visit, context);
    if (!start_papi())
        return;
    TABLE_EACH (family, families) {
        int code = *family;
        PAPI_event_info_t info;
        for (int step = PAPI_ENUM_FIRST; PAPI_enum_event(&code, step) == PAPI_OK;
             step = PAPI_ENUM_EVENTS)
            if (PAPI_get_event_info(code, &info) == PAPI_OK)
                visit(info.symbol, info.long_descr, context);
    }
}

static void mean_preset(const PAPI_event_info_t *info, struct event_definition *definition)
{
    double factors[MAX_TERMS];
    if (info->count > MAX_TERMS ||
        !formula_factors(info->derived, info->postfix, info->count, factors)) {
        leave_undefined(definition, "its formula is no weighted sum of counters, so it cannot be "
                                    "split among functions");
        return;
    }
    for (unsigned i = 0; i < info->count; i++) {
        struct event_term *term = &definition->terms[definition->term_count];
        if (native_event_encode(info->name[i], &term->event) != NATIVE_FOUND) {
            leave_undefined(definition, "one of its terms is no perf event");
            return;
        }
        term->factor = factors[i];
        definition->term_count += factors[i] != 0;
    }
    definition->outcome = DEFINITION_FOUND;
}

static void resolve(const char *typed, struct event_definition *definition)
{
    bool is_preset = strncasecmp(typed, "PAPI_", 5) == 0;
    AUTO_FREE char *name = xstrdup(typed);
    for (char *at = name; is_preset && *at; at++)
        *at = (char)toupper((unsigned char)*at);
    int code;
    PAPI_event_info_t info;
    enum native_outcome native =
        is_preset ? NATIVE_UNKNOWN : native_event_encode(name, &definition->terms[0].event);
    if (native == NATIVE_FOUND)
        event_mean_single(definition);
    else if (native == NATIVE_MISQUALIFIED)
        definition->outcome = DEFINITION_MISQUALIFIED;
    else if (!start_papi())
        leave_undefined(definition, "PAPI does not start on this machine");
    else if (PAPI_event_name_to_code(name, &code) != PAPI_OK)
        definition->outcome = DEFINITION_UNKNOWN;
    else if (!(code & PAPI_PRESET_MASK))
        leave_undefined(definition,
                        "it belongs to a PAPI component that cannot be sampled by thread");
    else if (PAPI_get_event_info(code, &info) == PAPI_OK && info.count)
        mean_preset(&info, definition);
    else
        leave_undefined(definition, "PAPI has no definition of it for this processor");
}

__attribute__((visibility("default")))
const struct event_catalog prun_event_catalog = {resolve, each};
