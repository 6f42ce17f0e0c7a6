/* Compilers record a header's path as each source file reached it: src/../grid.h, io/../grid.h. */
#pragma once

#include <stdint.h>

/* Starts with a slash, and has no "." and no "..". It is for comparing, since with symbolic links
 * it may not lead to the file. The caller frees it. */
char *path_normalized(const char *path);

/* As hash_text(), and the same for all spellings. `path` may be NULL. */
uint64_t hash_path(uint64_t hash, const char *path);
