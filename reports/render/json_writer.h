/* Writes one JSON value piece by piece, so that a long list is never whole in memory. Jansson
 * encodes the pieces. `key` is NULL inside a list, and for the outermost value. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Set `out` and the flag, and leave the rest zero. */
struct json_writer {
    FILE *out;
    bool is_in_html; /* compact, and with nothing that could end a <script> */
    int depth;
    bool has_items; /* the innermost open list or object */
};

/* `bracket` is '{' or '[' to open, and '}' or ']' to close. */
void json_writer_open(struct json_writer *writer, const char *key, char bracket);
void json_writer_close(struct json_writer *writer, char bracket);
/* Both take the value over. The second puts each of its members into the open object. */
void json_writer_put(struct json_writer *writer, const char *key, json_t *value);
void json_writer_put_members(struct json_writer *writer, json_t *object);
