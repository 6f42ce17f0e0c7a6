#include "launcher/event_names.h"

#include <ctype.h>
#include <papi.h>

#include "format/support.h"
#include "format/text.h"
#include "launcher/formula.h"
#include "launcher/native_events.h"

static void mean_single(struct event_meaning *meaning)
{
    meaning->outcome = MEANING_FOUND;
    meaning->term_count = 1;
    meaning->terms[0].factor = 1;
}

static void mean_nothing(struct event_meaning *meaning, const char *reason)
{
    meaning->outcome = MEANING_UNAVAILABLE;
    snprintf(meaning->remark, sizeof meaning->remark, "%s", reason);
}

void event_name_resolve(const char *name, struct event_meaning *meaning)
{
    if (perf_event_by_name(name, &meaning->terms[0].event) ||
        (strncasecmp(name, "PAPI_", 5) != 0 && native_event_encode(name, &meaning->terms[0].event)))
        mean_single(meaning);
}

static bool start_papi(void)
{
    return PAPI_is_initialized() || PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT;
}

void event_names_each(void (*visit)(const char *name, const char *description, void *context),
                      void *context)
{
    static const int families[] = {(int)PAPI_PRESET_MASK, PAPI_UE_MASK};
    for (const struct perf_name *known = perf_names; known->name; known++)
        visit(known->name, "", context);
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

static void offer_spelling(const char *name, const char *description, void *spelling)
{
    (void)description;
    spelling_offer(spelling, name);
}

static void mean_unknown(const char *name, struct event_meaning *meaning)
{
    struct spelling spelling = {.typed = name};
    event_names_each(offer_spelling, &spelling);
    meaning->outcome = MEANING_UNKNOWN;
    snprintf(meaning->remark, sizeof meaning->remark, "%s", spelling.best ? spelling.best : "");
    free(spelling.best);
}

/* PAPI's presets lag behind new processors, but the kernel has these on all of them. */
static bool mean_generic(const char *preset, struct event_meaning *meaning)
{
    static const char *const same[][2] = {{"PAPI_TOT_CYC", "cycles"},
                                          {"PAPI_TOT_INS", "instructions"},
                                          {"PAPI_REF_CYC", "ref-cycles"},
                                          {"PAPI_BR_INS", "branches"}};
    TABLE_EACH (pair, same)
        if (strcasecmp((*pair)[0], preset) == 0)
            event_name_resolve((*pair)[1], meaning);
    return meaning->outcome == MEANING_FOUND;
}

static void mean_preset(const PAPI_event_info_t *info, struct event_meaning *meaning)
{
    double factors[MAX_TERMS];
    if (info->count > MAX_TERMS ||
        !formula_factors(info->derived, info->postfix, info->count, factors)) {
        mean_nothing(meaning, "its formula is no weighted sum of counters, so it cannot be "
                              "split among functions");
        return;
    }
    for (unsigned i = 0; i < info->count; i++) {
        struct event_term *term = &meaning->terms[meaning->term_count];
        if (!native_event_encode(info->name[i], &term->event)) {
            mean_nothing(meaning, "one of its terms is no perf event");
            return;
        }
        term->factor = factors[i];
        meaning->term_count += factors[i] != 0;
    }
    meaning->outcome = MEANING_FOUND;
}

void event_name_resolve_with_papi(const char *typed, struct event_meaning *meaning)
{
    AUTO_FREE char *name = xstrdup(typed);
    for (char *at = name; strncasecmp(typed, "PAPI_", 5) == 0 && *at; at++)
        *at = (char)toupper((unsigned char)*at);
    int code;
    PAPI_event_info_t info;
    if (!start_papi()) {
        if (!mean_generic(name, meaning))
            mean_nothing(meaning, "PAPI does not start on this machine");
    } else if (PAPI_event_name_to_code(name, &code) != PAPI_OK) {
        mean_unknown(name, meaning);
    } else if (!(code & PAPI_PRESET_MASK)) {
        mean_nothing(meaning, "it belongs to a PAPI component that cannot be sampled by thread");
    } else if (PAPI_get_event_info(code, &info) == PAPI_OK && info.count) {
        mean_preset(&info, meaning);
    } else if (!mean_generic(name, meaning)) {
        mean_nothing(meaning, "PAPI has no definition of it for this processor");
    }
}
