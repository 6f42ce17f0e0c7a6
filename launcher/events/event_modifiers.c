#include "launcher/events/event_modifiers.h"

#include "base/support.h"

/* libpfm takes either. */
#define SEPARATORS ":."

#define NO_PRECISION                                                                     \
    "a stack is taken when the signal arrives, so a sample cannot be precise; drop the " \
    "modifier"
#define NO_GUESTS "prun counts no hypervisor, host or guest apart; use :u, :k or :uk"
#define NO_PLACING "prun counts in each thread, on whichever counter is free; drop the modifier"
#define NO_PERIOD "give a period as EVENT@N, and a frequency with -F"

/* Those of one letter may be run together, as in :ukp. */
static const struct modifier {
    const char *name;
    enum event_mode mode;
    const char *refusal;
} modifiers[] = {
    {"u", MODE_USER, NULL},       {"k", MODE_KERNEL, NULL},     {"h", 0, NO_GUESTS},
    {"mg", 0, NO_GUESTS},         {"mh", 0, NO_GUESTS},         {"p", 0, NO_PRECISION},
    {"precise", 0, NO_PRECISION}, {"hw_smpl", 0, NO_PRECISION}, {"period", 0, NO_PERIOD},
    {"freq", 0, NO_PERIOD},       {"excl", 0, NO_PLACING},      {"pinned", 0, NO_PLACING},
    {"cpu", 0, NO_PLACING},
};

struct choice {
    unsigned on, off;
    const char *refusal;
};

static const struct modifier *modifier_named(const char *name, size_t length)
{
    TABLE_EACH (modifier, modifiers)
        if (strlen(modifier->name) == length && strncasecmp(modifier->name, name, length) == 0)
            return modifier;
    return NULL;
}

static void choose(struct choice *choice, const struct modifier *modifier, const char *value)
{
    bool is_letter = value[0] && !value[1];
    /* Processor 0 is a choice like any other. */
    bool is_off = is_letter && strchr("0nNfF", *value) && strcmp(modifier->name, "cpu") != 0;
    if (is_off)
        choice->off |= modifier->mode;
    else if (modifier->refusal)
        choice->refusal = modifier->refusal;
    else if (is_letter && strchr("1yYtT", *value))
        choice->on |= modifier->mode;
    else
        choice->refusal = "the value of :u and :k is 0 or 1";
}

/* False if the word is none of these modifiers. */
static bool read_word(const char *word, struct choice *choice)
{
    size_t length = strcspn(word, "=");
    const struct modifier *modifier = modifier_named(word, length);
    if (modifier) {
        choose(choice, modifier, word[length] ? word + length + 1 : "1");
        return true;
    }
    for (const char *letter = word; *letter; letter++)
        if (!modifier_named(letter, 1))
            return false;
    for (const char *letter = word; *letter; letter++)
        choose(choice, modifier_named(letter, 1), "1");
    return true;
}

struct error *event_modifiers_take(char *name, unsigned *modes)
{
    struct choice choice = {0};
    char *unit_end = strstr(name, "::"), *at = unit_end ? unit_end + 2 : name;
    for (at += strcspn(at, SEPARATORS); *at;) {
        char *next = at + 1 + strcspn(at + 1, SEPARATORS);
        AUTO_FREE char *word = xstrndup(at + 1, next - at - 1);
        if (read_word(word, &choice))
            memmove(at, next, strlen(next) + 1);
        else
            at = next;
    }
    *modes = choice.on ? choice.on : choice.off ? MODE_USER : 0;
    if (choice.refusal)
        return error_new("%s", choice.refusal);
    return *modes & choice.off
               ? error_new("a mode that it would be counted in is switched off; use :u, :k "
                           "or :uk")
               : NULL;
}

struct error *event_modifiers_apply(unsigned modes, struct event_definition *definition)
{
    for (unsigned i = 0, count = definition->term_count; modes && i < count; i++) {
        struct event_term *term = &definition->terms[i];
        if (perf_is_clock(&term->event)) {
            if (modes != (MODE_USER | MODE_KERNEL))
                return error_new("a clock runs in user and kernel mode alike; drop the modifier");
        } else if (perf_is_kernel_only(&term->event)) {
            if (modes == MODE_USER)
                return error_new("it happens only in the kernel; drop the modifier");
        } else if (modes == MODE_KERNEL) {
            term->event.exclude_user = 1;
        } else if (modes != MODE_USER) {
            if (definition->term_count == MAX_TERMS)
                return error_new("it has too many terms to count each in two modes; use :u or :k");
            definition->terms[definition->term_count] = *term;
            definition->terms[definition->term_count++].event.exclude_user = 1;
        }
    }
    return NULL;
}
