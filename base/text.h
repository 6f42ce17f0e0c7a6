/* Users' text on its way in and out. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

/* A JSON string, or null for NULL. Bytes that are not UTF-8 become U+FFFD. */
json_t *text_to_json(const char *text);
/* A copy for a terminal or a line-based format: valid UTF-8, with '?' for control characters. */
char *text_printable(const char *text);
/* A copy that a shell reads back as one word. */
char *text_shell_word(const char *text);
/* Cuts white space from both ends, in place. */
char *text_trim(char *text);
/* A whole decimal number from `min` to `max`, with nothing else but white space. */
bool text_to_number(const char *text, long long min, long long max, long long *number);

/* Finds the likeliest meant of several names: offer each, then read `best`, which may be NULL. */
struct spelling {
    const char *typed;
    char *best; /* the caller frees it */
    size_t distance;
};

void spelling_offer(struct spelling *spelling, const char *name);
