#pragma once

#include <jansson.h>

/* A JSON list of words as a shell would read it back, cut after 2000 bytes. The caller frees it. */
char *command_text(const json_t *words);
