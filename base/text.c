#include "base/text.h"

#include <ctype.h>
#include <iconv.h>

#include "base/bytes.h"
#include "base/support.h"

enum { LONGEST_COMPARED_NAME = 128 };

static char *to_valid_utf8(const char *text)
{
    static const char replacement[] = "\xef\xbf\xbd";
    struct bytes out = {0};
    /* The converter to wchar_t is built into libc, so it needs no locale and no file. */
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    char *in = (char *)text;
    size_t left = strlen(text);
    while (left) {
        wchar_t character = 0;
        char *start = in, *to = (char *)&character;
        size_t room = sizeof character;
        iconv(decoder, &in, &left, &to, &room);
        if (in == start)
            in++, left--;
        if (character > 0 && character <= 0x10ffff)
            bytes_append(&out, start, in - start);
        else
            bytes_append(&out, replacement, strlen(replacement));
    }
    iconv_close(decoder);
    bytes_append(&out, "", 1);
    return (char *)out.data;
}

json_t *text_to_json(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    if (string)
        return string;
    AUTO_FREE char *valid = to_valid_utf8(text);
    return json_string(valid);
}

char *text_printable(const char *text)
{
    const char *end = text;
    while (*end && isascii(*end))
        end++;
    char *copy = *end ? to_valid_utf8(text) : xstrdup(text);
    for (char *at = copy; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    return copy;
}

char *text_shell_word(const char *text)
{
    bool plain = *text;
    for (const char *at = text; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("%+,-./:=@_", *at);
    if (plain)
        return xstrdup(text);
    struct bytes out = {0};
    bytes_append(&out, "'", 1);
    for (const char *at = text; *at; at++)
        bytes_append(&out, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    bytes_append(&out, "'", 2);
    return (char *)out.data;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

bool text_to_number(const char *text, long long min, long long max, long long *number)
{
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return end != text && !errno && !end[strspn(end, " \t\r\n")] && *number >= min &&
           *number <= max;
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t row[LONGEST_COMPARED_NAME + 1], length = strnlen(b, LONGEST_COMPARED_NAME);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < LONGEST_COMPARED_NAME; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < length; j++) {
            bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
            size_t best = MIN(diagonal + differ, MIN(row[j], row[j + 1]) + 1);
            diagonal = row[j + 1];
            row[j + 1] = best;
        }
    }
    return row[length];
}

void spelling_offer(struct spelling *spelling, const char *name)
{
    size_t distance = edit_distance(spelling->typed, name);
    if (distance > strlen(spelling->typed) / 2 + 1 ||
        (spelling->best && distance >= spelling->distance))
        return;
    free(spelling->best);
    spelling->best = xstrdup(name);
    spelling->distance = distance;
}
