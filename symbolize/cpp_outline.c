/* This knows only enough of the Itanium ABI's grammar to find the E that closes each list. */
#include "symbolize/cpp_outline.h"

#include <ctype.h>

#include "base/bytes.h"
#include "base/support.h"

#define DIGITS "0123456789"

enum { DEEPEST_NESTING = 2000 };

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

/* Past an identifier, a reference, a code of two letters or a single letter; NULL at the end. */
static const char *skip_word(const char *at)
{
    if (isdigit((unsigned char)*at)) {
        char *text;
        size_t length = strtoul(at, &text, 10);
        return strnlen(text, length) == length ? text + length : NULL;
    }
    if (is_one_of(*at, "STA") && !islower((unsigned char)at[1])) {
        at += 1 + strspn(at + 1, *at == 'S' ? DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ" : DIGITS);
        return at + (*at == '_');
    }
    if (starts_with(at, "Dv") || starts_with(at, "Ut") || starts_with(at, "fp"))
        return at + 2 + strspn(at + 2, DIGITS);
    return !*at ? NULL
                : at + (is_one_of(*at, "SD") || (*at == 'C' && isdigit(at[1])) ? 1 + !!at[1] : 1);
}

static const char *skip_list(const char *at, char opener, int depth);

/* Past a word, or a whole list that starts here. In a nested name, L only marks a static. */
static const char *skip_item(const char *at, char within, int depth)
{
    if (depth > DEEPEST_NESTING)
        return NULL;
    if (starts_with(at, "Ul")) {
        at = skip_list(at + 2, 'F', depth);
        return at ? at + strspn(at, DIGITS) : NULL;
    }
    if (starts_with(at, "DT") || starts_with(at, "Dt") || starts_with(at, "L_Z"))
        return skip_list(at + (*at == 'L' ? 3 : 2), *at == 'L' ? 'Z' : 'X', depth);
    if (within == 'X' && (starts_with(at, "cl") || starts_with(at, "il") || starts_with(at, "tl")))
        return skip_list(at + 2, 'X', depth);
    if (*at == 'L' && is_one_of(within, "IJX")) {
        at = skip_item(at + 1, 'L', depth + 1);
        return at && (at = strchr(at, 'E')) ? at + 1 : NULL;
    }
    return is_one_of(*at, "IJNFXZ") ? skip_list(at + 1, *at, depth) : skip_word(at);
}

/* Past the E that closes the list whose first item is at `at`. */
static const char *skip_list(const char *at, char opener, int depth)
{
    while (at && *at != 'E')
        at = skip_item(at, opener, depth + 1);
    return at ? at + 1 : NULL;
}

static const char *copy_item(const char *at, struct bytes *out)
{
    const char *end = skip_item(at, 'N', 0);
    if (end && *at == 'I') {
        bytes_append(out, "IvE", 3);
    } else if (end && starts_with(at, "Ul")) {
        const char *number = end;
        while (number[-1] != 'E')
            number--;
        bytes_append(out, "UlvE", 4);
        bytes_append(out, number, end - number);
    } else if (end) {
        bytes_append(out, at, end - at);
    }
    return end;
}

static const char *copy_name(const char *at, struct bytes *out, int depth)
{
    if (*at == 'Z' && depth < DEEPEST_NESTING) {
        /* A function, its signature, and then the name of something inside it. */
        bytes_append(out, "Z", 1);
        at = skip_list(copy_name(at + 1, out, depth + 1), 'F', 0);
        bytes_append(out, "vvE", 3);
        return at ? copy_name(at, out, depth + 1) : NULL;
    }
    if (*at == 'N') {
        bytes_append(out, at++, 1);
        while (at && *at != 'E')
            at = copy_item(at, out);
        return at ? copy_item(at, out) : NULL;
    }
    while (at && (starts_with(at, "St") || *at == 'L'))
        at = copy_item(at, out);
    /* An operator has two letters. */
    if (at && islower((unsigned char)*at))
        bytes_append(out, at++, 1);
    at = at ? copy_item(at, out) : NULL;
    while (at && *at == 'B')
        at = copy_item(copy_item(at, out), out);
    return at && *at == 'I' ? copy_item(at, out) : at;
}

char *cpp_outline(const char *symbol)
{
    AUTO_BYTES struct bytes out = {0};
    bytes_append(&out, "_Z", 2);
    return starts_with(symbol, "_Z") && copy_name(symbol + 2, &out, 0)
               ? xstrndup((const char *)out.data, out.size)
               : NULL;
}
