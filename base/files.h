/* Reads and writes whole files. Functions that return false set errno. */
#pragma once

#include "base/bytes.h"

/* Regular files only, so that a FIFO in the wrong place cannot hang a reader. */
int file_open_regular(const char *path);
bool file_read(const char *path, struct bytes *contents);

/* Creates `path` for writing, and the folders above it; fails with EEXIST if it is there. */
int file_create(const char *path);

enum publish_mode {
    PUBLISH_REPLACE,
    PUBLISH_REPLACE_DURABLY, /* on disk before it replaces the old one: survives the node's death */
    PUBLISH_NEW,             /* fails with EEXIST rather than replace */
};

/* Readers see the old contents or the new, never a part. */
bool file_publish(const char *path, const struct bytes *contents, enum publish_mode mode);
