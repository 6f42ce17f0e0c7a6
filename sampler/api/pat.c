/* CrayPat's API, for C and for Fortran. */
#include "sampler/api/find_bridge.h"
#include "sampler/api/fortran_text.h"

#pragma GCC visibility push(default)
#include "include/pat_api.h"
#pragma GCC visibility pop

/* Without prun the answers are the same, so that a program that prints them does not differ. */
int PAT_record(int state)
{
    static _Atomic bool is_off;
    enum recording_request request = state == PAT_STATE_ON    ? RECORDING_ON
                                     : state == PAT_STATE_OFF ? RECORDING_OFF
                                                              : RECORDING_ASK;
    const struct bridge *bridge = find_bridge();
    bool was_on = bridge                     ? bridge->record(request, false)
                  : request == RECORDING_ASK ? !is_off
                                             : !atomic_exchange(&is_off, request == RECORDING_OFF);
    return was_on ? PAT_STATE_ON : PAT_STATE_OFF;
}

enum { C_STRING = -1 };

static inline int mark(bool begins, enum region_kind kind, int64_t id, const char *label,
                       int fortran_size)
{
    if (begins && !label)
        return PAT_API_FAIL;
    const struct bridge *bridge = find_bridge();
    if (!bridge)
        return PAT_API_OK;
    struct region_mark region = {.api = API_PAT, .kind = kind, .name = label, .number = id};
    if (label)
        region.length =
            fortran_size == C_STRING ? strlen(label) : fortran_length(label, fortran_size);
    if (!begins)
        return bridge->end(&region) ? PAT_API_OK : PAT_API_FAIL;
    bridge->begin(&region);
    return PAT_API_OK;
}

int PAT_region_begin(int id, const char *label)
{
    return mark(true, REGION_NUMBERED, id, label, C_STRING);
}

int PAT_region_end(int id)
{
    return mark(false, REGION_NUMBERED, id, NULL, C_STRING);
}

int PAT_region_push(const char *label)
{
    return mark(true, REGION_NAMED, 0, label, C_STRING);
}

int PAT_region_pop(const char *label)
{
    return mark(false, REGION_NAMED, 0, label, C_STRING);
}

int PAT_flush_buffer(unsigned long *bytes)
{
    const struct bridge *bridge = find_bridge();
    unsigned long saved = bridge ? bridge->save() : 0;
    if (bytes)
        *bytes = saved;
    return PAT_API_OK;
}

#define DEFINE(name, ...)            \
    EXPORTED void name(__VA_ARGS__); \
    void name(__VA_ARGS__)

/* Caliper's craypat service calls these two. */
DEFINE(__pat_init, void)
{
}

DEFINE(__pat_exit, void)
{
}

#define DEFINE_FORTRAN(name, integer, call, ...) \
    DEFINE(name, __VA_ARGS__)                    \
    {                                            \
        integer result = call;                   \
        if (status)                              \
            *status = result;                    \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): `integer` is a type */
#define DEFINE_FORTRAN_CALLS(suffix, integer)                                                   \
    DEFINE_FORTRAN(pat_record##suffix, integer, PAT_record(*state), const int32_t *state,       \
                   integer *status)                                                             \
    DEFINE_FORTRAN(pat_region_begin##suffix, integer,                                           \
                   mark(true, REGION_NUMBERED, *id, label, size), const integer *id,            \
                   const char *label, integer *status, int size)                                \
    DEFINE_FORTRAN(pat_region_end##suffix, integer, mark(false, REGION_NUMBERED, *id, NULL, 0), \
                   const integer *id, integer *status)                                          \
    DEFINE_FORTRAN(pat_region_push##suffix, integer, mark(true, REGION_NAMED, 0, label, size),  \
                   const char *label, integer *status, int size)                                \
    DEFINE_FORTRAN(pat_region_pop##suffix, integer, mark(false, REGION_NAMED, 0, label, size),  \
                   const char *label, integer *status, int size)                                \
    DEFINE_FORTRAN(pat_flush_buffer##suffix, integer, PAT_flush_buffer(bytes),                  \
                   unsigned long *bytes, integer *status)
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_FORTRAN_CALLS(_, int32_t)
DEFINE_FORTRAN_CALLS(_i8_, int64_t)
