/* Helpers for fixed tables and prefixes; safe anywhere, also in the signal handler. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#define COUNT_OF(table) (sizeof(table) / sizeof((table)[0]))
#define TABLE_EACH(row, table) \
    for (__typeof__(&(table)[0]) row = (table); row < (table) + COUNT_OF(table); row++)

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
