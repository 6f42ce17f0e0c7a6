#include "reports/model/source_paths.h"

#include "base/support.h"
#include "base/words.h"

char *path_normalized(const char *path)
{
    char *result = xmalloc(strlen(path) + 2), *end = result;
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length == 2 && starts_with(path, "..")) {
            while (end > result && *--end != '/')
                continue;
        } else if (length > 1 || (length && *path != '.')) {
            *end++ = '/';
            end = mempcpy(end, path, length);
        }
    }
    *end = '\0';
    return result;
}

uint64_t hash_path(uint64_t hash, const char *path)
{
    AUTO_FREE char *normal = path ? path_normalized(path) : NULL;
    return hash_text(hash, normal);
}
