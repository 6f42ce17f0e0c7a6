#include "symbolize/debug_file.h"

#include <elfutils/libdwelf.h>

#include "base/support.h"
#include "symbolize/elf_file.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

Elf *debug_file_open(Elf *module, const char *path)
{
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(module, &checksum);
    const void *build_id;
    ssize_t size = dwelf_elf_gnu_build_id(module, &build_id);
    /* Without a build id, the debug file's own id is the checksum that the link states. */
    AUTO_FREE char *id = size > 0 ? build_id_text(build_id, size) : formatted("crc%08x", checksum);
    AUTO_FREE char *folder = xstrndup(path, file_name(path) - path);
    AUTO_FREE char *usual_link = formatted("%s.debug", file_name(path));
    link = link ? link : usual_link;
    char *candidates[] = {
        formatted(SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2),
        formatted("%s%s", folder, link),
        formatted("%s.debug/%s", folder, link),
        formatted(SYSTEM_DEBUG_FOLDER "%s%s", folder, link),
    };
    Elf *found = NULL;
    TABLE_EACH (candidate, candidates) {
        if (!found && strcmp(*candidate, path) != 0)
            found = elf_file_open_matching(*candidate, id);
        free(*candidate);
    }
    return found;
}
