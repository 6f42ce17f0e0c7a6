#include "format/folder.h"

#include <zlib.h>

#include "base/support.h"

char *folder_rank_path(const char *folder, unsigned rank)
{
    return formatted("%s/" FOLDER_RANKS "/%u/%u" RANK_FILE_SUFFIX, folder, rank / RANKS_PER_FOLDER,
                     rank);
}

char *folder_host_path(const char *folder, const char *host, unsigned number)
{
    return formatted("%s/" FOLDER_HOSTS "/%s.%u" HOST_FILE_SUFFIX, folder, host, number);
}

char *folder_trace_path(const char *folder, unsigned rank)
{
    return formatted("%s/" FOLDER_RANKS "/%u/%u.trace", folder, rank / RANKS_PER_FOLDER, rank);
}

char *folder_module_path(const char *folder, const char *module_id)
{
    return formatted("%s/modules/%s", folder, module_id);
}

char *folder_extract_path(const char *folder, const char *module_id)
{
    return formatted("%s/modules/%s.gz", folder, module_id);
}

char *folder_names_path(const char *folder, const char *module_id)
{
    return formatted("%s/names/%s", folder, module_id);
}

char *folder_source_path(const char *folder, const char *source)
{
    return formatted("%s/sources/%08lx-%.200s", folder,
                     crc32(0, (const Bytef *)source, strlen(source)), file_name(source));
}
