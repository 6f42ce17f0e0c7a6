#include "symbolize/debug_file.h"

#include <elfutils/libdwelf.h>
#include <sys/mman.h>

#include "base/words.h"
#include "format/encoding.h"
#include "symbolize/elf_file.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

static word_list debug_folders(void)
{
    word_list folders = {0};
    const char *given = getenv("PRUN_DEBUG_PATH");
    AUTO_FREE char *list = concat(given ? given : "", ":" SYSTEM_DEBUG_FOLDER, NULL);
    for (char *rest = list, *folder; (folder = strsep(&rest, ":"));)
        if (*folder)
            *ARRAY_ADD(folders) = xstrdup(folder);
    return folders;
}

static void add_places_by_id(word_list *places, const word_list *folders, const char *id)
{
    static const char *const debuginfod_caches[][2] = {{"DEBUGINFOD_CACHE_PATH", ""},
                                                       {"XDG_CACHE_HOME", "/debuginfod_client"},
                                                       {"HOME", "/.cache/debuginfod_client"},
                                                       {"HOME", "/.debuginfod_client_cache"}};
    if (strlen(id) <= 2)
        return;
    ARRAY_EACH (folder, *folders)
        *ARRAY_ADD(*places) = formatted("%s/.build-id/%.2s/%s.debug", *folder, id, id + 2);
    TABLE_EACH (cache, debuginfod_caches) {
        const char *base = getenv((*cache)[0]);
        if (base)
            *ARRAY_ADD(*places) = formatted("%s%s/%s/debuginfo", base, (*cache)[1], id);
    }
}

static void add_places_by_link(word_list *places, const word_list *folders, const char *path,
                               const char *link)
{
    AUTO_FREE char *home = xstrndup(path, file_name(path) - path);
    *ARRAY_ADD(*places) = concat(home, link, NULL);
    *ARRAY_ADD(*places) = concat(home, ".debug/", link, NULL);
    ARRAY_EACH (folder, *folders) {
        *ARRAY_ADD(*places) = concat(*folder, home, link, NULL);
        /* /lib and /usr/lib are one folder on most systems, and a package may use either name. */
        *ARRAY_ADD(*places) = starts_with(home, "/usr/")
                                  ? concat(*folder, home + strlen("/usr"), link, NULL)
                                  : concat(*folder, "/usr", home, link, NULL);
        *ARRAY_ADD(*places) = concat(*folder, "/", link, NULL);
    }
}

/* What a wanted file is known by. */
struct wanted {
    const char *id; /* empty if there is none */
    bool has_checksum;
    uint32_t checksum;
    const char *module_path; /* the module has the id too, but is not meant; may be NULL */
};

/* DWARF 5's section .debug_sup. The supplement has one too, with the same id and no path. */
struct supplement_link {
    char *path;
    char *id;
};

static struct supplement_link read_debug_sup(Elf *elf)
{
    enum { PATH_OFFSET = 3 }; /* after a version and a flag */
    const Elf_Data *data = elf_file_section_data(elf, ".debug_sup");
    if (!data || !data->d_buf || data->d_size <= PATH_OFFSET)
        return (struct supplement_link){0};
    const unsigned char *start = data->d_buf, *end = start + data->d_size;
    const unsigned char *path_end = memchr(start + PATH_OFFSET, '\0', data->d_size - PATH_OFFSET);
    if (!path_end)
        return (struct supplement_link){0};
    struct reader id = read_block(&(struct reader){.at = path_end + 1, .end = end});
    return (struct supplement_link){xstrdup((const char *)start + PATH_OFFSET),
                                    build_id_text(id.at, id.end - id.at)};
}

static char *build_id_of(Elf *elf)
{
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return build_id_text(bytes, MAX(size, 0));
}

static bool is_wanted(Elf *elf, const struct wanted *wanted)
{
    AUTO_FREE char *id = build_id_of(elf);
    if (*id && *wanted->id)
        return strcmp(id, wanted->id) == 0;
    if (wanted->has_checksum)
        return elf_file_checksum(elf) == wanted->checksum;
    struct supplement_link own = read_debug_sup(elf);
    bool matches = own.path && !*own.path && strcmp(own.id, wanted->id) == 0;
    free(own.path);
    free(own.id);
    return matches;
}

/* Frees the list. */
static struct debug_file open_best(word_list places, const struct wanted *wanted)
{
    struct debug_file best = {0};
    ARRAY_EACH (place, places) {
        /* Most places are empty, and realpath() takes a system call for each folder. */
        if (elf_has_dwarf(best.elf) || access(*place, R_OK) != 0)
            continue;
        AUTO_FREE char *path = realpath(*place, NULL);
        bool is_module = path && wanted->module_path && strcmp(path, wanted->module_path) == 0;
        Elf *elf = path && !is_module ? elf_file_open(path) : NULL;
        if (elf && is_wanted(elf, wanted) && (!best.elf || elf_has_dwarf(elf))) {
            debug_file_close(&best);
            best = (struct debug_file){elf, xstrdup(*place)};
        } else {
            elf_end(elf);
        }
    }
    word_list_free(&places);
    return best;
}

struct debug_file debug_file_of_module(Elf *module, const char *path)
{
    AUTO_FREE char *id = build_id_of(module);
    AUTO_FREE char *real_path = realpath(path, NULL);
    struct wanted wanted = {.id = id, .module_path = real_path};
    const char *link = dwelf_elf_gnu_debuglink(module, &wanted.checksum);
    wanted.has_checksum = link != NULL;
    word_list places = {0}, folders = debug_folders();
    add_places_by_id(&places, &folders, id);
    const char *paths[] = {path, real_path && strcmp(real_path, path) != 0 ? real_path : NULL};
    for (size_t i = 0; i < COUNT_OF(paths) && paths[i]; i++) {
        AUTO_FREE char *usual_link = concat(file_name(paths[i]), ".debug", NULL);
        add_places_by_link(&places, &folders, paths[i], link ? link : usual_link);
        /* A copy from before it was stripped. */
        ARRAY_EACH (folder, folders)
            *ARRAY_ADD(places) = concat(*folder, "/", file_name(paths[i]), NULL);
    }
    word_list_free(&folders);
    return open_best(places, &wanted);
}

static struct supplement_link supplement_link_of(Dwarf *dwarf)
{
    const char *path;
    const void *id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &id);
    return size > 0 ? (struct supplement_link){xstrdup(path), build_id_text(id, size)}
                    : read_debug_sup(dwarf_getelf(dwarf));
}

bool dwarf_needs_supplement(Dwarf *dwarf)
{
    struct supplement_link link = supplement_link_of(dwarf);
    bool is_needed = link.path != NULL;
    free(link.path);
    free(link.id);
    return is_needed;
}

struct debug_file debug_file_of_supplement(Dwarf *dwarf, const char *path)
{
    struct supplement_link link = supplement_link_of(dwarf);
    if (!link.path)
        return (struct debug_file){0};
    word_list places = {0}, folders = debug_folders();
    /* A relative link starts from the file itself, to which a tree of build ids only points. */
    AUTO_FREE char *real_path = realpath(path, NULL);
    const char *origins[] = {real_path ? real_path : path, path};
    TABLE_EACH (origin, origins) {
        int folder_length = *link.path == '/' ? 0 : (int)(file_name(*origin) - *origin);
        *ARRAY_ADD(places) = formatted("%.*s%s", folder_length, *origin, link.path);
    }
    add_places_by_id(&places, &folders, link.id);
    /* In a debug package that was unpacked somewhere else. */
    const char *inner = strstr(link.path, ".dwz/");
    ARRAY_EACH (folder, folders)
        *ARRAY_ADD(places) = concat(*folder, "/", inner ? inner : file_name(link.path), NULL);
    word_list_free(&folders);
    struct debug_file found = open_best(places, &(struct wanted){.id = link.id});
    free(link.path);
    free(link.id);
    return found;
}

Elf *debug_file_of_split_units(const char *module_path, const char *dwarf_path)
{
    AUTO_FREE char *real_path = realpath(module_path, NULL);
    word_list places = {0}, folders = debug_folders();
    const char *paths[] = {module_path, real_path ? real_path : module_path, dwarf_path};
    TABLE_EACH (path, paths)
        *ARRAY_ADD(places) = concat(*path, ".dwp", NULL);
    *ARRAY_ADD(places) = formatted("%.*s%s.dwp", (int)(file_name(dwarf_path) - dwarf_path),
                                   dwarf_path, file_name(module_path));
    ARRAY_EACH (folder, folders)
        *ARRAY_ADD(places) = concat(*folder, "/", file_name(module_path), ".dwp", NULL);
    Elf *elf = NULL;
    ARRAY_EACH (place, places)
        elf = elf ? elf : elf_file_open(*place);
    word_list_free(&folders);
    word_list_free(&places);
    return elf;
}

/* libdw unpacks an xz-compressed ELF file, but only from a descriptor. */
struct debug_file debug_file_embedded(Elf *module)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(module, ".gnu_debugdata", &header);
    const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    AUTO_CLOSE int fd = data ? memfd_create("symbols", MFD_CLOEXEC) : -1;
    if (fd < 0 || pwrite(fd, data->d_buf, data->d_size, 0) != (ssize_t)data->d_size)
        return (struct debug_file){0};
    return (struct debug_file){.elf = elf_file_unpack(fd)};
}

void debug_file_close(struct debug_file *file)
{
    elf_end(file->elf);
    free(file->path);
    *file = (struct debug_file){0};
}
